// The history, which the server draws, with its report, its name and its baselines.

import { $, confirmed, get, say, save } from "./dom.js";
import { fragment } from "./fragment.js";

let days = "90";
let changes = 0;

const drawPast = fragment($("past"), "history", () => {
  const past = $("past");
  const pressed = past.querySelector("[data-shown]")?.dataset.days ?? days;
  for (const button of past.querySelectorAll("[data-days]")) {
    button.setAttribute("aria-pressed", button.dataset.days === pressed);
  }
  const stored = past.querySelector("[data-stored]");
  const editable = past.querySelector(".verdict") && !past.querySelector("[data-simulated]");
  $("report").hidden = !stored;
  $("whose-name").hidden = !(stored && editable);
  $("baseline").hidden = !editable;
  // As the default, so that a name being typed stays.
  $("whose-name").elements.name.defaultValue = stored?.dataset.name ?? "";
  $("resets").replaceChildren(...past.querySelectorAll("[data-reset]"));
});

export function startHistory(page) {
  $("past").addEventListener("click", ({ target }) => {
    days = target.dataset.days ?? days;
    if ("report" in target.dataset) {
      $("report").scrollIntoView();
      $("report").elements.from.focus({ preventScroll: true });
    }
    page.draw();
  });
  const change = async (outcome, done, action, fields) => {
    say(outcome, "");
    if (await page.send(action, fields)) say(outcome, `✓ ${done}`);
    changes += 1;
  };
  onSubmit($("report"), (query) => download({ device: page.name, ...query }));
  onSubmit($("whose-name"), ({ name }) => change($("name-outcome"), "Saved", "set_name", { name }));
  onSubmit($("baseline"), async ({ date }) => {
    const question = "Start a new baseline? A new verdict takes about ten days of practice, or two visits.";
    if (!(await confirmed(question, "Start a new baseline"))) return;
    change($("baseline-outcome"), "A new baseline has begun", "reset_baseline", { date: date || null });
  });
  $("resets").addEventListener("click", ({ target }) => {
    const date = target.value || null;
    if (target.tagName === "BUTTON") change($("baseline-outcome"), "Undone", "undo_reset", { date });
  });
}

// A new trend follows each change in the store.
export function drawHistory({ name, device }) {
  drawPast({ device: name, days }, [changes, device.trend?.time]);
}

function onSubmit(form, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    action(Object.fromEntries(new FormData(form)));
  });
}

async function download(query) {
  const outcome = $("report-outcome");
  Object.assign(outcome, { textContent: "Making the report…", className: "" });
  try {
    say(outcome, `✓ Downloaded ${await save(await get("report", query))}`);
  } catch (error) {
    say(outcome, error.message, true);
  }
}
