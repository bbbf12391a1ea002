// A rig's buttons and its live figures.

import { $, number, onPress, setIcon, setText, text } from "./dom.js";
import { age } from "./live.js";
import { listening, reachable } from "./sign.js";

const FRESH_MS = 3500;
const SHOWN_MS = 60_000;

export function startLive(page) {
  onPress($("trial"), () => {
    if (page.device.session.session) return page.send("stop");
    page.start({ label: $("label").value.trim() || null, hearing_loss: $("loss").value.trim() || null });
  });
}

export function drawLive({ device, model }) {
  const running = device.session?.session;
  $("trial").disabled = !reachable(device);
  setText($("trial").lastChild, running ? "Stop trial" : device.session?.state === "muted" ? "Unmute and start" : "Start trial");
  setIcon($("trial"), running ? "stop" : "start");
  const latest = device.scores.get(model);
  const score = listening(device) && age(latest) < SHOWN_MS ? latest : null;
  setText($("better"), number(score?.score));
  setText($("better-note"), score ? (age(score) < FRESH_MS ? "The better ear" : "The last sound") : "Waiting for sound");
  drawEars(score, device.session);
}

function drawEars(score, session) {
  $("ears").classList.toggle("resting", age(score) >= FRESH_MS);
  for (const ear of ["left", "right"]) {
    setText($(ear), number(score?.[ear]));
    $(`${ear}-fill`).style.width = `${Number(score?.[ear]) || 0}%`;
  }
  const mono = score && ![score.left, score.right].some(Number.isFinite);
  setText($("mono"), mono ? "The input has one channel, which both ears hear alike." : "");
  const { hearing_loss, full_scale_db_spl } = score ?? session ?? {};
  setText($("assumed-loss"), text(hearing_loss).replaceAll("_", " "));
  const calibrated = `${number(score?.level_db_spl)} dB SPL (full scale ${number(full_scale_db_spl, 1)})`;
  setText($("assumed-level"), full_scale_db_spl ? calibrated : "taken to be comfortable");
}
