// The one line that says whether the device is listening, and if not, what to do.

import { $, setIcon, setText, text } from "./dom.js";
import { live, onlyHearing } from "./live.js";

const MICROPHONE_FAULTS = new Map([
  ["missing", ["No microphone", "Plug it in. The monitor finds it by itself."]],
  ["busy", ["The microphone is busy", "Another program is using it."]],
  ["stalled", ["The microphone has stopped", "Unplug it, and plug it in again."]],
  ["silent", ["The microphone is silent", "Is it switched off?"]],
]);

const fault = (title, detail) => ({ look: "fault", icon: "warning", title, detail });
const waiting = (title, detail) => ({ look: "waiting", icon: "waiting", title, detail });

export function reachable(device) {
  return Boolean((live.broker?.connected || live.broker?.direct) && device.status === "online" && device.session);
}

export function describe(device) {
  const { broker } = live;
  if (live.connected === false) {
    return fault("Not connected", "Check that the monitor is on. This page keeps trying.");
  }
  if (broker?.fault && !broker.direct) {
    return fault("No broker", `${broker.address} ${broker.fault}. The monitor may still be listening.`);
  }
  if (!broker?.connected && !(broker?.direct && device.status)) return waiting("Connecting", "");
  if (!device.status) {
    return waiting("No device yet", `Waiting for a monitor on ${broker.address}.`);
  }
  if (device.status === "stopped") return waiting("Stopped", "The monitor is not running.");
  if (device.status !== "online") return fault("Offline", "The device has lost its power or its network.");
  if (!device.session) return waiting("Starting", "");
  if (device.session.state === "muted") {
    return { look: "muted", icon: "muted", title: "Muted", detail: "Nothing is heard or scored." };
  }
  const microphone = MICROPHONE_FAULTS.get(device.health?.microphone);
  if (microphone) return fault(...microphone);
  if (device.session.state === "active") {
    const label = text(device.session.label);
    const what = onlyHearing(device) ? "In a trial" : "In a session";
    const detail = label ? `${what}: ${label}` : `${what}.`;
    return { look: "active", icon: "microphone", title: "Listening", detail };
  }
  let detail = "Start a session to make it count.";
  if (device.setup?.enrolled_at) detail = "Only your voice is scored.";
  if (onlyHearing(device)) detail = "Between trials.";
  if (device.setup?.state === "listening") detail = "Setting up.";
  return { look: "listening", icon: "microphone", title: "Listening", detail };
}

export function drawSign(device) {
  const { look, icon, title, detail } = describe(device);
  $("sign").className = look;
  setIcon($("sign"), icon);
  setText($("sign-title"), title);
  setText($("sign-detail"), detail);
  document.title = `${title} · voxgauge`;
  const { broker } = live;
  const away = broker?.direct && broker.fault;
  setText($("outage"), away ? `${broker.address} ${broker.fault}. Summaries are kept until it is back.` : "");
  const started = look === "active" ? Date.parse(device.session.started) : NaN;
  const seconds = Math.max(Math.floor((Date.now() + live.clockAheadMs - started) / 1000), 0);
  const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  // A replayed recording has a date of its own.
  setText($("timer"), seconds <= 86_400 ? clock : "");
}
