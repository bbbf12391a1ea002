// The live score, loudness against a target, and the session's buttons.

import { $, duration, number, onPress, remember, remembered, setIcon, setOptions, setText, text } from "./dom.js";
import { modelsOf } from "./live.js";
import { REASONS } from "./reasons.js";
import { describe, reachable } from "./sign.js";

const FRESH_MS = 3500;
const SHOWN_MS = 60_000;
const SCALES = {
  spl: { field: "level_db_spl", unit: "dB SPL", low: 40, high: 100, target: 70 },
  full: { field: "level_dbfs", unit: "dBFS", low: -60, high: 0, target: -26 },
};
const DECIMALS = { pitch_hz: 0, pitch_range_semitones: 1, syllables_per_s: 1 };

const targets = new Map();

const age = (heard) => (heard ? performance.now() - heard.at : Infinity);
const scaleOf = (device) =>
  device.setup?.calibrated_at || Number.isFinite(device.voice?.level_db_spl) ? SCALES.spl : SCALES.full;
const targetKey = ({ name, device }) => `target/${name}/${scaleOf(device).field}`;

function targetOf(page) {
  const key = targetKey(page);
  if (!targets.has(key)) targets.set(key, remembered(key) ?? scaleOf(page.device).target);
  return targets.get(key);
}

export function startPractice(page) {
  onPress($("session"), async () => {
    const { session, state } = page.device.session;
    if (session) return page.send("stop");
    if (state === "muted" && !(await page.send("unmute"))) return;
    const hearing_loss = (page.rig && $("loss").value.trim()) || null;
    page.send("start", { label: $("label").value.trim() || null, hearing_loss });
  });
  onPress($("mute"), () => page.send(page.device.session.state === "muted" ? "unmute" : "mute"));
  for (const [id, step] of [["target-down", -1], ["target-up", 1]]) {
    $(id).addEventListener("click", () => {
      const { low, high } = scaleOf(page.device);
      const target = Math.min(Math.max(targetOf(page) + step, low + 5), high - 5);
      targets.set(targetKey(page), target);
      remember(targetKey(page), target);
      page.draw();
    });
  }
  $("model").addEventListener("change", () => {
    page.chosenModel = $("model").value;
    page.draw();
  });
}

export function drawPractice(page) {
  const { device } = page;
  const hearing = ["listening", "active"].includes(describe(device).look);
  const voice = hearing && age(device.voice) < SHOWN_MS ? device.voice : null;
  drawButtons(page);
  const score = drawScore(page, hearing);
  if (page.rig) drawEars(score, device.session);
  const spoken_s = device.session?.session ? (device.scores.get(page.model)?.session_speech_s ?? 0) : NaN;
  setText($("spoken"), Number.isFinite(spoken_s) ? duration(spoken_s) : number(spoken_s));
  setText($("pause_share"), number(100 * (voice?.pause_share ?? NaN)));
  drawLoudness(voice, scaleOf(device), targetOf(page));
  for (const [name, decimals] of Object.entries(DECIMALS)) setText($(name), number(voice?.[name], decimals));
  setText($("longest_vowel_s"), number(voice && device.vowel, 1));
}

function drawButtons({ device, rig }) {
  const what = rig ? "trial" : "session";
  const [inSession, muted] = [device.session?.session, device.session?.state === "muted"];
  const start = muted ? "Unmute and start" : `Start ${what}`;
  $("session").disabled = $("mute").disabled = !reachable(device);
  setText($("session").lastChild, inSession ? `Stop ${what}` : start);
  setIcon($("session"), inSession ? "stop" : "start");
  setText($("mute").lastChild, muted ? "Unmute" : "Mute");
  setIcon($("mute"), muted ? "microphone" : "muted");
}

function drawScore({ device, model, rig }, hearing) {
  const models = modelsOf(device);
  $("model-chooser").hidden = models.length < 2;
  setOptions($("model"), models, model);
  const latest = device.scores.get(model);
  const declined = hearing && !rig && age(device.unscored) < Math.min(age(latest), FRESH_MS);
  // An old number beside someone else's voice, or beside noise, would be taken for theirs.
  const score = hearing && !declined && age(latest) < SHOWN_MS ? latest : null;
  let note = rig ? "Waiting for sound" : "Speak when you are ready";
  if (!hearing) note = reachable(device) ? "Not listening" : "No live score";
  if (declined) note = REASONS.get(device.unscored.reason)?.[1] ?? "Not scored.";
  if (score) note = age(score) < FRESH_MS ? text(score.severity) : "Your last words";
  if (score && rig) note = age(score) < FRESH_MS ? "The better ear" : "The last sound";
  $("clarity").classList.toggle("resting", age(score) >= FRESH_MS);
  setText($("score"), number(score?.score));
  setText($("score-note"), note);
  $("arc").style.strokeDasharray = `${Number(score?.score) || 0} 200`;
  $("arc").style.opacity = score ? "" : 0;
  return score;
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

function drawLoudness(voice, { field, unit, low, high }, target) {
  const level = Number.isFinite(voice?.[field]) ? Math.round(voice[field]) : null;
  const fresh = level !== null && age(voice) < FRESH_MS;
  const place = (value) => `${Math.min(Math.max((100 * (value - low)) / (high - low), 0), 100)}%`;
  let [look, verdict] = ["resting", "–"];
  if (fresh) [look, verdict] = level >= target ? ["met", "✓ On target"] : ["short", "↑ Louder"];
  $("loudness").className = `card for-speaker ${look}`;
  setText($("level-verdict"), verdict);
  setText($("level"), level === null ? "" : `${fresh ? "" : "Last: "}${number(level)} ${unit}`);
  setText($("target"), `Target ${number(target)} ${unit}`);
  $("level-fill").style.width = level === null ? 0 : place(level);
  $("level-mark").style.left = place(target);
}
