// A rig's view: which trials are shown, and their comparison, which the server works out.

import { $, onPress, post, remember, remembered, save, setText } from "./dom.js";
import { live } from "./live.js";
import { reachable } from "./sign.js";
import { drawList, startList } from "./trials_list.js";
import { drawLive, startLive } from "./trials_live.js";
import { drawNext, setSuggestions, startNext } from "./trials_next.js";
import { MOST_TRIALS, keepCurrent, shownTrials, startStore, store, want } from "./trials_store.js";
import { labelOf, trialCount } from "./trials_words.js";

const RETRY_MS = 10_000;
const SAVED = "saved:";
// The fields of ListedTrial in trials.py.
const SENT = `start label sentence snr score left right mbstoi hasqi reason dead_ear hearing_loss method reference target
  full_scale_db_spl level_dbfs level_db_spl delay_ms speech_s ended_by comparison model model_version session`.split(/\s+/);

let choices = null;
let trials = [];
let revision = null;
let analysed = null;
let analysing = false;
let fault = "";

const key = () => `trials of ${live.name}`;
const savedName = () => (choices.shown.startsWith(SAVED) ? choices.shown.slice(SAVED.length) : null);

export function startTrials(page) {
  startLive(page);
  startNext(page);
  startStore(page);
  startList(page, (name) => choose(page, { shown: SAVED + name }));
  for (const choice of ["shown", "baseline", "measure"]) {
    $(`trial-${choice}`).addEventListener("change", ({ target }) => choose(page, { [choice]: target.value }));
  }
  for (const output of ["csv", "page"]) {
    onPress($(`trial-${output}`), () => ask(output).then(save, (error) => page.notify(error.message)));
  }
}

export function drawTrials(page) {
  if (!choices) choose(page, { shown: "24", baseline: "", measure: "score", ...remembered(key()) });
  keepCurrent(page);
  if (revision !== store.revision) {
    [revision, trials] = [store.revision, shownTrials()];
    drawLabels();
  }
  drawLive(page);
  drawNext(page);
  drawList(page, trials);
  drawChoices();
  setText($("trial-state"), state(page.device));
  setText($("trial-problem"), (reachable(page.device) && store.error) || fault);
  $("trial-downloads").hidden = !trials.length;
  analyse(page);
}

function choose(page, changes) {
  choices = { ...choices, ...changes };
  remember(key(), choices);
  if ("shown" in changes) want(savedName() ? { name: savedName() } : { hours: Number(choices.shown) });
  page.draw();
}

function drawLabels() {
  const labels = new Map(trials.map(labelOf).map((label) => [label.toLowerCase(), label]));
  const names = [...labels.values()].sort();
  setSuggestions($("trial-labels"), names.filter((name) => name !== labelOf({})));
  const baseline = labels.get(choices.baseline.toLowerCase()) ?? "";
  $("trial-baseline").replaceChildren(new Option("The first setting", ""), ...names.map((name) => new Option(name, name)));
  $("trial-baseline").value = baseline;
}

function drawChoices() {
  const saved = new Map(store.comparisons);
  if (savedName() && !saved.has(savedName())) saved.set(savedName(), 0);
  const options = [...saved.keys()].map((name) => [name, SAVED + name]);
  if (JSON.stringify(options) !== JSON.stringify([...$("trial-saved").children].map((each) => [each.label, each.value]))) {
    $("trial-saved").replaceChildren(...options.map((each) => new Option(...each)));
  }
  $("trial-saved").hidden = !options.length;
  for (const choice of ["shown", "measure"]) if ($(`trial-${choice}`).value !== choices[choice]) $(`trial-${choice}`).value = choices[choice];
}

// It never says that there are no trials unless the device has said so.
function state(device) {
  if (!reachable(device)) return store.loaded ? "The device is out of reach, so there may be newer trials." : "The trials are on the device, which is out of reach.";
  if (!store.loaded) return "Asking the device for its trials.";
  if (store.truncated) return `Only the latest ${trialCount(MOST_TRIALS)} are shown.`;
  if (trials.length) return "";
  return savedName() ? "This comparison has no trials." : "No trials in this time. Start one here, or with voxgauge sweep.";
}

async function analyse(page) {
  const wanted = JSON.stringify([revision, choices]);
  if (analysing || wanted === analysed) return;
  [analysed, analysing] = [wanted, true];
  $("trial-analysis").ariaBusy = "true";
  let html = "";
  try {
    if (trials.length) html = await (await ask("view")).text();
    fault = "";
  } catch (error) {
    fault = error.message;
    setTimeout(() => (analysed = null), RETRY_MS);
  }
  $("trial-analysis").innerHTML = html; // The server's template escapes what devices sent.
  $("trial-analysis").ariaBusy = "false";
  analysing = false;
  page.draw();
}

function ask(output) {
  const sent = trials.map((trial) => Object.fromEntries(SENT.map((field) => [field, trial[field] ?? undefined])));
  const body = JSON.stringify({ trials: sent, output, baseline: choices.baseline || null, measure: choices.measure });
  return post("trials", {}, body);
}
