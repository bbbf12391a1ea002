// Sessions and trials, compared by their labels.

import { $, duration, element, get, number, setText, table, text } from "./dom.js";
import { listen, live } from "./live.js";
import { REASONS } from "./reasons.js";
import { drawLive, startLive } from "./trials_live.js";

const RETRY_MS = 5000;

let drawn = null;
let fetched = null;
let stored = [];
const arrived = new Map();

export function startTrials(page) {
  startLive(page);
  listen("summary", ({ data }) => data.kind === "session" && arrived.set(data.id, data));
}

export function drawTrials(page) {
  const { name, model, rig } = page;
  drawLive(page);
  if (rig) fetchStored(page);
  const since = Date.now() + live.clockAheadMs - 3_600_000 * $("period").value;
  const recent = rig ? stored.filter((each) => Date.parse(each.end) >= since) : [];
  const all = new Map([...recent.map((each) => [each.id, each]), ...arrived]);
  const trials = [...all.values()].filter((each) => each.model === model);
  const key = JSON.stringify([name, model, rig, trials.length, trials.at(-1)?.id]);
  if (key === drawn) return;
  drawn = key;
  setText($("latest"), trials.length ? outcome(trials.at(-1), rig) : "");
  $("no-trials").hidden = trials.length > 0;
  $("trials").hidden = !trials.length;
  $("trials").replaceChildren(rig ? ranking(grouped(trials)) : sessions(grouped(trials)));
}

// A rig's run is often over before anyone looks. Reconnecting gives a new broker state.
async function fetchStored(page) {
  const key = JSON.stringify([page.name, page.model]);
  if (fetched?.key === key && fetched.broker === live.broker) return;
  if (fetched?.key !== key) stored = [];
  const attempt = (fetched = { key, broker: live.broker });
  if (!live.broker) return;
  try {
    const found = await (await get("trials", { device: page.name, model: page.model })).json();
    if (fetched === attempt) stored = found;
    page.draw();
  } catch {
    setTimeout(() => (attempt.broker = undefined), RETRY_MS);
  }
}

// Scores for other listeners, levels or versions of the model are not alike.
function grouped(trials) {
  const groups = new Map();
  for (const each of trials) {
    const key = JSON.stringify([each.label, each.model_version, each.hearing_loss, each.full_scale_db_spl]);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(each);
  }
  return [...groups.values()];
}

function sessions(groups) {
  const rows = groups.map((group) => [
    text(group[0].label) || "No name",
    group.length,
    number(mean(group, "score", (each) => each.speech_s)),
  ]);
  return table(["Since this page opened", "Sessions", "Score"], rows);
}

// Each trial counts once: weighted by the speech found, the worst ones would vanish.
function ranking(groups) {
  const rank = (group) => (Number.isNaN(mean(group, "score")) ? -1 : mean(group, "score"));
  groups.sort((one, other) => rank(other) - rank(one));
  const rows = groups.map((group) => [
    text(group[0].label) || "No label",
    ...["score", "left", "right"].map((field) => number(mean(group, field))),
  ]);
  const result = table(["Label, best first", "Better ear", "Left", "Right"], rows);
  const versions = new Set(groups.map((group) => group[0].model_version)).size > 1;
  groups.forEach((group, index) => {
    const [head, better] = result.tBodies[0].rows[index].cells;
    const scores = group.map((each) => each.score).filter(Number.isFinite);
    const facts = [
      `${group.length} ${group.length > 1 ? "trials" : "trial"}`,
      scores.length < group.length && `${group.length - scores.length} silent`,
      scores.length > 1 && `${number(Math.min(...scores))} to ${number(Math.max(...scores))}`,
      `loss: ${text(group[0].hearing_loss).replaceAll("_", " ")}`,
      group[0].full_scale_db_spl && `full scale ${number(group[0].full_scale_db_spl, 1)} dB SPL`,
      versions && text(group[0].model_version),
    ];
    const bar = element("span", "", "share");
    bar.style.setProperty("--share", `${Math.max(rank(group), 0)}%`);
    head.append(bar, element("small", facts.filter(Boolean).join(" · ")));
    better.className = "better";
  });
  return result;
}

function outcome({ score, speech_s, reason }, rig) {
  const last = `The last ${rig ? "trial" : "session"}`;
  if (Number.isFinite(score)) return `${last} scored ${number(score)}, from ${duration(speech_s)} of speech.`;
  const why = reason === "no_speech" ? "No words were heard" : REASONS.get(reason)?.[0];
  return `${last} got no score. ${why ? `${why}.` : ""}`;
}

function mean(trials, field, weight = () => 1) {
  const scored = trials.filter((each) => Number.isFinite(each[field]));
  const sum = (value) => scored.reduce((total, each) => total + value(each), 0);
  return sum((each) => each[field] * weight(each)) / sum(weight);
}
