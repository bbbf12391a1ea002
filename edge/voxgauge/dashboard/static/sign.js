// The one line that says whether the device is listening, and if not, what to do.

import { $, setIcon, setText, text } from "./dom.js";
import { gone, lastSeen, live, now, onlyHearing } from "./live.js";

const MICROPHONE_FAULTS = new Map([
  ["missing", ["No microphone", "Plug it in. The monitor finds it by itself."]],
  ["busy", ["The microphone is busy", "Close the other program that is using it."]],
  ["stalled", ["The microphone has stopped", "Unplug it, and plug it in again."]],
  ["silent", ["The microphone is silent", "Check that it is switched on."]],
]);

const BROKER_FAULTS = new Map([
  ["login", "Wrong username or password"],
  ["permission", "No permission"],
  ["certificate", "Certificate not accepted"],
]);

const fault = (title, detail) => ({ look: "fault", icon: "warning", title, detail });
const waiting = (title, detail) => ({ look: "waiting", icon: "waiting", title, detail });

export function reachable(device) {
  const linked = live.broker?.connected || live.broker?.direct;
  return Boolean(linked && device.status === "online" && device.session && !gone(device));
}

export const listening = (device) => ["listening", "active"].includes(describe(device).look);

// Whether somebody who speaks would be heard, once any mute is lifted.
export const canHear = (device) => reachable(device) && !MICROPHONE_FAULTS.has(device.health?.microphone);

// What keeps the page from every device, or null.
export function describeLink() {
  const { broker } = live;
  if (live.connected === false) {
    return fault("Not connected", "Check that the monitor is on. This page keeps trying.");
  }
  if (broker?.fault && !broker.direct) {
    return fault(BROKER_FAULTS.get(broker.problem) ?? "No broker", `The broker ${broker.address} ${broker.fault}.`);
  }
  return broker?.connected || broker?.direct ? null : waiting("Connecting", "");
}

export function describe(device) {
  const link = describeLink();
  if (link) return link;
  if (!device.status) {
    if (!live.name) return waiting("No device yet", `Waiting for a monitor on ${live.broker.address}.`);
    return waiting("Not heard from", `Nothing has come from ${live.name} yet.`);
  }
  if (device.status === "stopped") return waiting("Stopped", "The monitor is not running. Switch the device off and on again.");
  if (device.status !== "online") return fault("Offline", "The device has lost its power or its network.");
  if (gone(device)) {
    const seen = new Date(lastSeen(device)).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    return fault("Offline", `Its last report was on ${seen}.`);
  }
  if (!device.session) return waiting("Starting", "");
  const microphone = MICROPHONE_FAULTS.get(device.health?.microphone);
  const muted = device.session.state === "muted";
  if (microphone) return fault(muted ? `Muted. ${microphone[0]}` : microphone[0], microphone[1]);
  if (muted) return { look: "muted", icon: "muted", title: "Muted", detail: "Nothing is heard or scored." };
  if (device.session.state === "active") {
    const label = text(device.session.label);
    const what = onlyHearing(device) ? "In a trial" : "In a session";
    const detail = label ? `${what}: ${label}` : `${what}.`;
    return { look: "active", icon: "microphone", title: "Listening", detail };
  }
  let detail = "Only practice is counted.";
  if (device.setup?.enrolled_at) detail = "Only your voice is scored.";
  if (device.health?.source === "synthetic voice") detail = "Demo: a synthetic voice, not played aloud.";
  if (onlyHearing(device)) detail = "Between trials.";
  if (device.setup?.state === "listening") detail = "Setting up.";
  return { look: "listening", icon: "microphone", title: "Listening", detail };
}

export function drawSign(device) {
  const { look, icon, title, detail } = describe(device);
  $("sign").hidden = live.hub && !live.name && !describeLink() && live.devices.size > 0;
  $("sign").className = look;
  setIcon($("sign"), icon);
  setText($("sign-title"), title);
  setText($("sign-detail"), detail);
  document.title = [$("sign").hidden ? "All devices" : title, live.hub && live.name, "voxgauge"].filter(Boolean).join(" · ");
  const away = live.broker?.direct && live.broker.fault;
  setText($("outage"), away ? "Results cannot be sent on just now. They are kept until they can be." : "");
  const started = look === "active" ? Date.parse(device.session.started) : NaN;
  const seconds = Math.max(Math.floor((now() - started) / 1000), 0);
  const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  // A replayed recording has a date of its own.
  setText($("timer"), seconds <= 86_400 ? clock : "");
}
