// How the device is doing.

import { $, duration, element, number } from "./dom.js";
import { live } from "./live.js";
import { REASONS } from "./reasons.js";
import { describe, reachable } from "./sign.js";

let drawn = null;

export function drawHealth({ name, device }) {
  const facts = [["Name", name || "None yet"], ...(device.health ? factsOf(device) : [])];
  const key = JSON.stringify(facts);
  if (key === drawn) return; // So that text can be selected and copied.
  drawn = key;
  $("facts").replaceChildren(...facts.map(row));
}

// Each is a title, a value, and whether that is well if it can be unwell.
function factsOf(device) {
  const { health } = device;
  const pairs = (values) => Object.entries(values ?? {}).map((pair) => pair.join(" ")).join(", ");
  const unscored = Object.entries(health.unscored_s ?? {}).map(
    ([reason, seconds]) => `${REASONS.get(reason)?.[0] ?? reason}: ${duration(seconds)}`,
  );
  const clock = { true: "Set from the network", false: "Not set from the network, so dates may be wrong" };
  const reported = ["Last report", new Date(health.time).toLocaleString()];
  const versions = [
    ["Models", pairs(health.models)],
    ["Software", `${pairs(health.versions)}, backend: ${health.backend}`],
  ];
  if (!reachable(device)) return [["State", describe(device).title, false], reported, ...versions];
  return [
    health.microphone === "unused"
      ? ["Input", `A ${health.source}, not a microphone`]
      : ["Microphone", `${health.source}: ${health.microphone}`, health.microphone === "listening"],
    ["Scoring", health.lag_s < 1 ? "Keeping up" : `${number(health.lag_s, 1)} s behind`, health.lag_s < 1],
    ["Audio lost", health.dropped_s ? `${number(health.dropped_s, 1)} s` : "None", !(health.dropped_s >= 1)],
    ["Storage", health.store_error ? `Cannot save: ${health.store_error}` : "Working", !health.store_error],
    ...(health.store_damage ? [["Damage", health.store_damage, false]] : []),
    ...(health.summaries_lost ? [["Summaries lost", number(health.summaries_lost), false]] : []),
    ["Summaries to send", number(health.outbox_depth)],
    ["Clock", clock[health.clock_synced] ?? "Unknown", health.clock_synced ?? undefined],
    ["Unscored since it started", unscored.join(" · ") || "None"],
    ["Broker", `${live.broker.address} ${live.broker.fault ?? ""}`, !live.broker.fault],
    reported,
    ...versions,
  ];
}

function row([title, value, well]) {
  const result = element("div");
  const [mark, look] = { true: ["✓ ", "well"], false: ["⚠ ", "unwell"] }[well] ?? ["", ""];
  result.append(element("dt", title), element("dd", mark + value, look));
  return result;
}
