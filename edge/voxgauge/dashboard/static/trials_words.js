// A trial in a rig's words.

import { number, text } from "./dom.js";

const REASONS = new Map([
  ["no_speech", "Both ears were silent"],
  ["too_short", "Too short, or only part of the sentence"],
  ["two_voices", "Two talkers: choose the clean sentence"],
  ["reference_not_found", "The clean sentence was not in what was heard"],
  ["cut_short", "Cut short"],
]);
const INTERRUPTIONS = new Map([
  ["mute", " by mute"],
  ["microphone", " when the input was lost"],
  ["shutdown", " when the monitor stopped"],
  ["crash", " by a crash or a power cut"],
]);

export const whyNoScore = ({ reason, ended_by }) =>
  (REASONS.get(reason) ?? "No score") + (reason === "cut_short" ? (INTERRUPTIONS.get(ended_by) ?? "") : "");

export const labelOf = ({ label }) => text(label).trim().replace(/\s+/g, " ") || "No label";
export const lossOf = ({ hearing_loss }) => text(hearing_loss).replaceAll("_", " ");
export const trialCount = (count) => `${count.toLocaleString("en")} ${count === 1 ? "trial" : "trials"}`;

// With one channel the ears have no scores of their own, and both hear what was scored.
export function earText(trial, ear) {
  if (trial?.dead_ear === ear) return "silent";
  return number(earScore(trial, ear));
}

export const earScore = (trial, ear) => (Number.isFinite(trial?.left ?? trial?.right) ? trial[ear] : trial?.score);
