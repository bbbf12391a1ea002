// Single trials, and what can be done with those that are selected.

import { $, confirmed, element, number, onPress, say, setText, text } from "./dom.js";
import { command } from "./live.js";
import { reachable } from "./sign.js";
import { setSuggestions } from "./trials_next.js";
import { refresh, store } from "./trials_store.js";
import { earText, labelOf, lossOf, trialCount, whyNoScore } from "./trials_words.js";

const FIRST_ROWS = 20;
const MORE_ROWS = 200;
const PATIENCE_MS = 30_000;
const clock = new Intl.DateTimeFormat([], { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit", second: "2-digit" });

const selected = new Set();
let trials = [];
let mostRows = FIRST_ROWS;
let drawn = null;
let lastPressed = null;

export function startList(page, showComparison) {
  async function change(action, fields, done) {
    const ids = [...selected];
    try {
      await command(action, { ids, ...fields }, PATIENCE_MS);
    } catch (error) {
      say($("trial-done"), error.message, true);
      return false;
    } finally {
      refresh();
    }
    selected.clear();
    say($("trial-done"), `${trialCount(ids.length)} ${done}.`);
    return true;
  }
  onPress($("trial-discard"), async () => {
    const count = trialCount(selected.size);
    if (await confirmed(`Discard ${count}? This cannot be undone.`, `Discard ${count}`)) change("remove", {}, "discarded");
  });
  onPress($("trial-take-out"), () => change("set_comparison", { name: null }, "taken out of the comparison"));
  onPress($("trial-save"), async () => {
    const typed = $("trial-name").value.trim().replace(/\s+/g, " ");
    const name = store.comparisons.find(([each]) => each.toLowerCase() === typed.toLowerCase())?.[0] ?? typed;
    if (!name) {
      $("trial-name").focus();
      return say($("trial-done"), "Type a name for the comparison first.", true);
    }
    const moved = trials.filter((each) => selected.has(each.session) && each.comparison && each.comparison !== name).length;
    if (moved && !(await confirmed(`A trial can be in one comparison only. Move ${trialCount(moved)} out of another?`, "Move"))) return;
    if (await change("set_comparison", { name }, `saved in “${name}”`)) showComparison(name);
  });
  onPress($("trial-more"), () => {
    mostRows += MORE_ROWS;
    page.draw();
  });
  $("trial-all").addEventListener("change", ({ target }) => select(page, trials, target.checked));
  $("trial-rows").addEventListener("click", ({ target, shiftKey }) => {
    if (target.type !== "checkbox") return;
    const places = [target.value, shiftKey ? lastPressed : target.value].map((id) => trials.findIndex((each) => each.session === id));
    const known = places.filter((place) => place >= 0);
    lastPressed = target.value;
    select(page, trials.slice(Math.min(...known), Math.max(...known) + 1), target.checked);
  });
}

export function drawList({ device }, shown) {
  trials = shown;
  for (const id of selected) if (!store.trials.has(id)) selected.delete(id);
  $("trial-list").hidden = !trials.length;
  const key = `${store.revision} ${mostRows}`;
  if (key !== drawn) $("trial-rows").replaceChildren(...trials.slice(0, mostRows).map(row));
  drawn = key;
  for (const box of $("trial-rows").querySelectorAll("input")) box.checked = selected.has(box.value);
  Object.assign($("trial-all"), { checked: selected.size === trials.length, indeterminate: selected.size % trials.length > 0 });
  for (const [id, verb] of [["save", "Save"], ["take-out", "Take out"], ["discard", "Discard"]]) {
    setText($(`trial-${id}`), `${verb} ${selected.size || "selected"}`);
    $(`trial-${id}`).disabled = !selected.size || !reachable(device);
  }
  $("trial-take-out").hidden = !trials.some((each) => each.comparison);
  $("trial-more").hidden = trials.length <= mostRows;
  setText($("trial-more"), `Show more of the ${trialCount(trials.length)}`);
  setSuggestions($("trial-names"), store.comparisons.map(([name]) => name));
}

function select(page, some, checked) {
  for (const { session } of some) checked ? selected.add(session) : selected.delete(session);
  page.draw();
}

function row(trial) {
  const start = Date.parse(trial.start);
  const facts = [
    start && clock.format(start),
    Number.isFinite(trial.snr) && `${number(trial.snr, Number.isInteger(trial.snr) ? 0 : 1)} dB SNR`,
    text(trial.sentence ?? trial.reference),
    !trial.reference && "blind",
    `loss: ${lossOf(trial)}`,
    trial.comparison && `in “${trial.comparison}”`,
  ];
  const about = element("span", labelOf(trial));
  if (!Number.isFinite(trial.score)) about.append(element("small", `⚠ ${whyNoScore(trial)}. Left out.`, "fault"));
  else if (trial.dead_ear) about.append(element("small", `⚠ The ${trial.dead_ear} ear was silent.`, "fault"));
  about.append(element("small", facts.filter(Boolean).join(" · ")));
  const label = element("label");
  label.append(Object.assign(element("input"), { type: "checkbox", value: trial.session }), about);
  const [node, head] = [element("tr"), Object.assign(element("th"), { scope: "row" })];
  head.append(label);
  node.append(head);
  for (const [name, shown] of [["Better", number(trial.score)], ["Left", earText(trial, "left")], ["Right", earText(trial, "right")]]) {
    node.appendChild(element("td", shown)).dataset.name = name;
  }
  return node;
}
