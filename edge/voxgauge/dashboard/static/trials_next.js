// The form for the next trial, which each device remembers, and the button that starts it.

import { $, onPress, remember, remembered, setIcon, setText } from "./dom.js";
import { command, listen, live } from "./live.js";
import { reachable } from "./sign.js";

const FIELDS = ["label", "loss", "reference", "snr"];
const WIDEST_DB = 200;

let restored = false;
let listed = false;

const key = () => `next trial of ${live.name}`;
const typed = (field) => $(`trial-${field}`).value.trim();

export function startNext(page) {
  for (const field of FIELDS) {
    $(`trial-${field}`).addEventListener("input", () => remember(key(), Object.fromEntries(FIELDS.map((each) => [each, typed(each)]))));
  }
  $("trial-reference").addEventListener("focus", () => (listed = false));
  for (const kind of ["broker", "status"]) listen(kind, () => (listed = false));
  listen("references", ({ data }) => {
    const names = Array.isArray(data?.names) ? data.names : null;
    setSuggestions($("trial-references"), names ?? []);
    $("trial-reference").disabled = !names;
    $("trial-no-references").hidden = Boolean(names);
    if (!names) $("trial-reference").value = "";
  });
  onPress($("trial"), () => (page.device.session.session ? page.send("stop") : start(page)));
}

export function drawNext({ device }) {
  if (!restored) for (const field of FIELDS) $(`trial-${field}`).value ||= remembered(key())?.[field] ?? "";
  restored = true;
  if (!listed && reachable(device)) {
    listed = true;
    command("list_references").catch(() => {}); // A name can still be typed.
  }
  const running = device.session?.session;
  $("trial").disabled = !reachable(device);
  setText($("trial").lastChild, running ? "Stop trial" : device.session?.state === "muted" ? "Unmute and start" : "Start trial");
  setIcon($("trial"), running ? "stop" : "start");
}

// Rewriting an open list would close it.
export function setSuggestions(list, names) {
  const same = names.length === list.children.length && names.every((name, index) => name === list.children[index].value);
  if (!same) list.replaceChildren(...names.map((name) => new Option(name, name)));
}

function start(page) {
  const snr = typed("snr") ? Number(typed("snr").replace(/\s*db$/i, "").replace(/[−–]/, "-").replace(",", ".") || NaN) : null;
  if (!(Math.abs(snr) <= WIDEST_DB)) return page.notify("The SNR must be a number of dB, such as -5.");
  page.start({ label: typed("label") || null, hearing_loss: typed("loss") || null, reference: typed("reference") || null, snr });
}
