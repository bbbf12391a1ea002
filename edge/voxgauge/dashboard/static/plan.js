// The plan's editor. The device checks the plan and keeps it.

import { $, confirmed, number, onPress, say, setText } from "./dom.js";
import { command } from "./live.js";
import { reachable } from "./sign.js";

const SAVING_MS = 20_000;
const PLAN_FIELDS = ["name", "loudness_db_spl", "loudness_dbfs"];
// The device's names for what the form calls otherwise.
const FORM_WORDS = [
  [/^step (\d+)/, "Exercise $1"],
  [/\bloudness_db_spl\b/, "Loudness target"],
  [/\bloudness_dbfs\b/, "Recorded level"],
  [/\bcount:/, "how many:"],
  [/^steps: list.*/, "Add at least one exercise"],
  [/^steps:/, "Exercises:"],
];

let shown = null;
let edited = false;

const form = () => $("plan").elements;
const field = (row, name) => row.querySelector(`[data-field=${name}]`);

export function startPlan(page) {
  $("plan").addEventListener("input", ({ target }) => {
    const row = target.closest("#plan-steps li");
    if (row) {
      // Otherwise only some of the therapist's own prompts would come each day, unasked.
      if (target === field(row, "prompts")) field(row, "count").value = lines(target.value).length || "";
      showFields(row);
    }
    noteEdit();
  });
  $("plan-steps").addEventListener("click", ({ target }) => {
    if (target.tagName !== "BUTTON") return;
    const row = target.closest("li");
    if (target.value === "remove") row.remove();
    if (target.value === "up") row.previousElementSibling?.before(row);
    if (target.value === "down") row.nextElementSibling?.after(row);
    target.focus();
    noteEdit();
  });
  onPress($("plan-add"), () => {
    const row = $("plan-steps").appendChild(rowOf({ task: "reading", count: 5, library: "sentences" }));
    field(row, "task").focus();
    noteEdit();
  });
  onPress($("plan-undo"), () => forget(page, ""));
  onPress($("plan-shipped"), async () => {
    if (await confirmed("Replace this plan with the standard one?", "Replace it")) save(page, () => null);
  });
  $("plan").addEventListener("submit", (event) => {
    event.preventDefault();
    save(page, planInForm);
  });
  addEventListener("beforeunload", (event) => edited && event.preventDefault());
}

export function drawPlan({ device, model }) {
  const plan = device.practice?.plan;
  $("plan").hidden = !plan && !shown;
  $("no-plan").hidden = !$("plan").hidden;
  $("plan-save").disabled = $("plan-shipped").disabled = !reachable(device);
  $("plan-undo").disabled = !edited;
  $("plan-uncalibrated").hidden = Boolean(device.setup?.calibrated_at);
  const level = device.results.get(model)?.level_dbfs;
  setText($("plan-level"), Number.isFinite(level) ? `The last session's level was ${number(level)} dBFS.` : "");
  if (!plan || edited || JSON.stringify(plan) === shown) return;
  shown = JSON.stringify(plan);
  for (const name of PLAN_FIELDS) form()[name].value = plan[name] ?? "";
  for (const box of form().days) box.checked = plan.days.includes(box.value);
  $("plan-steps").replaceChildren(...plan.steps.map(rowOf));
}

function noteEdit() {
  edited = true;
  Object.assign($("plan-outcome"), { textContent: "Not saved yet", className: "unsaved" });
}

function forget(page, outcome) {
  [edited, shown] = [false, "outdated"];
  say($("plan-outcome"), outcome);
  page.draw();
}

async function save(page, wanted) {
  try {
    await command("set_plan", { plan: wanted() }, SAVING_MS);
    forget(page, "✓ Saved on the device");
  } catch ({ message }) {
    const plain = FORM_WORDS.reduce((words, [pattern, word]) => words.replace(pattern, word), message);
    say($("plan-outcome"), `Not saved. ${plain}`, true);
    $("plan-steps").children[message.match(/^step (\d+)/)?.[1] - 1]?.scrollIntoView();
  }
}

function rowOf({ prompts = [], ...step }) {
  const row = $("plan-step").content.firstElementChild.cloneNode(true);
  const typed = step.task === "syllables" ? { syllables: prompts[0] } : { prompts: prompts.join("\n") };
  const library = step.task === "reading" ? "" : "sentences";
  for (const [name, value] of Object.entries({ count: 3, seconds: 30, library, ...step, ...typed })) {
    if (field(row, name)) field(row, name).value = value ?? "";
  }
  showFields(row);
  return row;
}

function showFields(row) {
  const task = field(row, "task").value;
  const wanted = [task, task === "reading" && !field(row, "library").value && "own"];
  for (const label of row.querySelectorAll("[data-for]")) {
    label.hidden = !label.dataset.for.split(" ").some((each) => wanted.includes(each));
  }
}

const lines = (typed) => typed.split("\n").filter((line) => line.trim());

// The device reads a field that is left empty as the usual value, which here would be a surprise.
function planInForm() {
  const days = [...form().days].filter((box) => box.checked).map((box) => box.value);
  if (!days.length) throw new Error("Choose at least one day");
  const steps = [...$("plan-steps").children].map((row, index) => {
    const visible = [...row.querySelectorAll("[data-field]")].filter((each) => !each.closest("label").hidden);
    const { syllables, ...step } = Object.fromEntries(visible.map((each) => [each.dataset.field, each.value.trim()]));
    if (step.prompts === "") throw new Error(`step ${index + 1}: write at least one prompt`);
    return { prompts: syllables, ...step };
  });
  return { ...Object.fromEntries(PLAN_FIELDS.map((name) => [name, form()[name].value.trim()])), days, steps };
}
