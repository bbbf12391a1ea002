// How the last session came out, and what ended it. It shows figures, and never a severity.

import { $, duration, element, number, setText, text } from "./dom.js";
import { now } from "./live.js";
import { describeLevel, scaleOf } from "./loudness.js";
import { REASONS } from "./reasons.js";

const RECENT_MS = 3_600_000;
const HEARD_FROM = 0.5;
const TITLES = { speech: "Your talk", reading: "Your reading", vowel: "Your “ah”", glide: "Your slide", syllables: "Your syllables" };
const NOT_HEARD = {
  vowel: "No held “ah” was heard.",
  glide: "No slide was heard.",
  syllables: "No run of syllables was heard.",
};
const ENDINGS = new Map([
  ["silence", "It ended because nobody spoke for a while."],
  ["limit", "It ended at the time limit, since nobody stopped it. It is in no trend."],
  ["input", "It ended because the sound ran out."],
  ["mute", "It ended when the monitor was muted."],
  ["microphone", "It ended because the microphone was lost."],
  ["setup", "It ended when Set up began."],
  ["shutdown", "It ended when the monitor was stopped or restarted."],
  ["crash", "It ended because the monitor went off unexpectedly."],
]);

let drawn = null;

export const isRecent = (result) => now() - Date.parse(result.end) < RECENT_MS;

// The one figure of its task and its unit, or null if the go did not count.
export function figureOf(result) {
  const [value, figure, unit] = {
    reading: [result.sounds_recognised, `${number(result.sounds_recognised)}%`, "of the sounds came through"],
    vowel: [result.longest_vowel_s, number(result.longest_vowel_s, 1), "seconds"],
    glide: [result.pitch_high_hz, `${number(result.pitch_low_hz)}–${number(result.pitch_high_hz)}`, "Hz"],
    syllables: [result.repetitions_per_s, number(result.repetitions_per_s, 1), "syllables a second"],
  }[result.task] ?? [result.score, number(result.score), "clarity, of 100"];
  const declined = ["other_speaker", "two_voices", "off_prompt"].includes(result.reason);
  return Number.isFinite(value) && !declined ? [figure, unit] : null;
}

export function drawResult(device, result) {
  const scale = scaleOf(device);
  const key = JSON.stringify([result.id, result.at, scale]);
  if (key === drawn) return;
  drawn = key;
  const found = figureOf(result);
  const ended = new Date(result.end).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const title = [TITLES[result.task] ?? TITLES.speech, text(result.label)];
  setText($("result-when"), ended);
  setText($("result-title"), title.filter(Boolean).join(" · "));
  setText($("result-figure"), found?.[0] ?? "");
  $("result-figure").classList.toggle("long", found?.[0].length > 5);
  setText($("result-unit"), found?.[1] ?? "");
  setText($("result-reason"), found ? "" : whyNot(result));
  setText($("result-ending"), ending(result, found));
  $("result-words").replaceChildren(...(found && result.words?.some(missed) ? result.words : []).flatMap(markWord));
  $("result-details").replaceChildren(...(found ? details(result, scale) : []).map((each) => element("span", each)));
  const unfamiliar = "This does not sound like the voice heard before. If it was someone else, remove this result.";
  setText($("result-voice"), result.unfamiliar_voice ? unfamiliar : "");
}

function whyNot({ task, reason, ended_by }) {
  if (ended_by === "crash") return "Nothing of it could be kept.";
  if (!reason || ["no_speech", "exercise"].includes(reason)) return NOT_HEARD[task] ?? "No words were heard.";
  return REASONS.get(reason)?.[2] ?? "It could not be scored.";
}

function ending({ ended_by, cut_short, start, end }, found) {
  const cause = ENDINGS.get(ended_by) ?? (cut_short ? "Some of the sound was lost." : "");
  if (!cause || ended_by === "limit") return cause;
  return found ? `${cause} What was heard in ${duration((Date.parse(end) - Date.parse(start)) / 1000)} is kept.` : cause;
}

export const missed = ({ recognised }) => Number.isFinite(recognised) && recognised < HEARD_FROM;
const markWord = (word) => [element(missed(word) ? "mark" : "span", text(word.word)), " "];

function details(result, scale) {
  return [
    result.words?.some(missed) && "The marked words were hard to make out.",
    describeLevel(result[scale.field], scale, "↑ Try it louder"),
    result.task === "reading" && Number.isFinite(result.score) && `Clarity ${number(result.score)} of 100`,
    result.task === "speech" && `${duration(result.speech_s)} of speech`,
    result.task === "syllables" && `${result.repetitions} syllables`,
    result.task !== "syllables" && result.repetitions > 1 && `The best of ${result.repetitions}`,
  ].filter(Boolean);
}
