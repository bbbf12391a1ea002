// What follows the voice during a go: its one figure, loudness and pitch.

import { $, number, setText } from "./dom.js";
import { secondsWanted } from "./guide.js";
import { age, listen } from "./live.js";
import { describeLevel, reaches, scaleOf } from "./loudness.js";
import { REASONS } from "./reasons.js";

const FRESH_MS = 2500;
const [LOWEST_HZ, HIGHEST_HZ] = [65, 1000];
// The words about loudness rest on this many voiced pulses, so that they can be read.
const STEADY_PULSES = 15;
const SETTLED_S = 3;
const LATELY_S = 20;

let heard = blank();

function blank(session = null) {
  return { session, voiced: [], heldS: 0, scores: [] };
}

export function startMeters(page) {
  listen("session", ({ data }) => {
    if (data && data.session !== heard.session) heard = blank(data.session);
  });
  listen("voice", ({ data }) => {
    if (data.pitch_hz) heard.voiced = [...heard.voiced, data].slice(-STEADY_PULSES);
    heard.heldS = data.held_s ?? heard.heldS;
  });
  listen("score", ({ data, model }) => {
    if (model !== page.model) return;
    heard.scores.push(data);
    if (!heard.session) heard.scores = heard.scores.slice(-LATELY_S);
  });
}

// The mean of the session so far, or of the latest speech. One second's score swings too much.
export function steadyScore() {
  const sum = (value) => heard.scores.reduce((total, each) => total + value(each), 0);
  const seconds = sum((each) => each.speech_s);
  return seconds >= SETTLED_S ? sum((each) => each.score * each.speech_s) / seconds : NaN;
}

export function drawMeters({ device, model }, go) {
  const score = device.scores.get(model);
  // A session that was started without a task has no pulses, only a score each second.
  const pulsed = device.voice?.session === device.session.session;
  const latest = pulsed ? device.voice : score;
  const sound = age(latest) < FRESH_MS ? latest : null;
  const [figure, unit] = figureOf(go, pulsed ? device.voice : null, score?.session_speech_s ?? 0);
  setText($("figure"), figure);
  setText($("figure-unit"), unit);
  const declined = age(device.unscored) < Math.min(age(score), age(device.session), FRESH_MS);
  setText($("hint"), (declined && REASONS.get(device.unscored.reason)?.[1]) || "");

  const scale = scaleOf(device);
  const powers = (pulsed ? heard.voiced : [sound]).map((each) => 10 ** ((each?.[scale.field] ?? NaN) / 10));
  const level = 10 * Math.log10(powers.reduce((total, each) => total + each, 0) / powers.length);
  const judged = scale.target !== null && Number.isFinite(level);
  $("loudness").dataset.look = judged ? (reaches(level, scale) ? "met" : "short") : "";
  setText($("level"), describeLevel(level, scale, "↑ Louder"));
  $("level-fill").style.width = place(sound?.[scale.field], scale.low, scale.high);
  $("level-mark").hidden = scale.target === null;
  $("level-mark").style.left = place(scale.target, scale.low, scale.high);
  setText($("pitch"), sound?.pitch_hz ? `${number(sound.pitch_hz)} Hz` : "");
  $("pitch-fill").style.width = place(Math.log(sound?.pitch_hz), Math.log(LOWEST_HZ), Math.log(HIGHEST_HZ));
}

function figureOf(go, pulse, spokenS) {
  if (go.task === "vowel") return [number(heard.heldS, 1), "seconds"];
  if (go.task === "glide") return [number(heard.voiced.at(-1)?.pitch_hz), "Hz"];
  if (go.task === "syllables") return [number(pulse?.repetitions ?? 0), "syllables"];
  if (go.task === "reading") return ["", ""];
  if (go.count) return [number(Math.max(Math.ceil(secondsWanted(go) - spokenS), 0)), "seconds of talk to go"];
  return [number(steadyScore()), "clarity so far, of 100"];
}

function place(value, low, high) {
  return `${Number.isFinite(value) ? Math.min(Math.max((100 * (value - low)) / (high - low), 0), 100) : 0}%`;
}
