// The sessions that ended while this page was open, compared by their names.

import { $, duration, number, setText, table, text } from "./dom.js";
import { REASONS } from "./reasons.js";

let drawn = null;

export function drawTrials({ name, device }) {
  const trials = [...device.trials.values()];
  const key = JSON.stringify([name, trials.length, trials.at(-1)?.id]);
  if (key === drawn) return;
  drawn = key;
  const latest = trials.find((each) => each.session === trials.at(-1).session);
  setText($("latest"), latest ? outcome(latest) : "");
  $("trials").hidden = !latest;

  const groups = new Map();
  for (const trial of trials) {
    // Different models, and different versions of one, score differently.
    const group = JSON.stringify([trial.label, trial.model, trial.model_version]);
    if (!groups.has(group)) groups.set(group, []);
    groups.get(group).push(trial);
  }
  const severalModels = new Set(trials.map((each) => each.model)).size > 1;
  const ears = trials.some((each) => Number.isFinite(each.left));
  const fields = ears ? ["score", "left", "right"] : ["score"];
  const rows = [...groups.values()].map((group) => [
    (text(group[0].label) || "No name") + (severalModels ? ` (${text(group[0].model)})` : ""),
    group.length,
    ...fields.map((field) => number(mean(group, field))),
  ]);
  const header = ["Since this page opened", "Sessions", "Score", ...(ears ? ["Left", "Right"] : [])];
  $("trials").replaceChildren(table(header, rows));
}

function outcome({ score, speech_s, reason }) {
  if (Number.isFinite(score)) {
    return `The last session scored ${number(score)}, from ${duration(speech_s)} of speech.`;
  }
  const why = reason === "no_speech" ? "No words were heard" : REASONS.get(reason)?.[0];
  return `The last session got no score. ${why ? `${why}.` : ""}`;
}

// Weighted by speech, as everywhere else.
function mean(trials, field) {
  const scored = trials.filter((each) => Number.isFinite(each[field]));
  const sum = (value) => scored.reduce((total, each) => total + value(each), 0);
  return sum((each) => each[field] * each.speech_s) / sum((each) => each.speech_s);
}
