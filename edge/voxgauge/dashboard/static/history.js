// The history, which the server draws, and the report.

import { $, element, get } from "./dom.js";

const SETTLE_MS = 100;
const RETRY_MS = 5000;

let days = "90";
let wanted = null;

export function startHistory(page) {
  $("past").addEventListener("click", ({ target }) => {
    days = target.dataset.days ?? days;
    if ("report" in target.dataset) {
      $("report").scrollIntoView();
      $("report").elements.from.focus({ preventScroll: true });
    }
    page.draw();
  });
  $("report").addEventListener("submit", (event) => {
    event.preventDefault();
    download(page.name);
  });
}

// A new trend follows each summary and each reset, so it marks a change in the store.
export async function drawHistory({ name, device }) {
  const key = JSON.stringify([name, days, device.trend?.time]);
  if (key === wanted) return;
  wanted = key;
  const past = $("past");
  if (past.dataset.device !== name) show(past, name, name ? [element("p", "Loading…", "note")] : []);
  // On connecting, the trend comes a moment after the name.
  await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
  if (!name || key !== wanted) return;
  let content;
  try {
    const response = await get("history", { device: name, days });
    // The server's template escapes every label and name.
    content = document.createRange().createContextualFragment(await response.text()).children;
  } catch (error) {
    content = [element("p", error.message, "problem")];
    setTimeout(() => (wanted = null), RETRY_MS);
  }
  if (key === wanted) show(past, name, content);
}

// Keeps the keyboard's place and the open sections through a refresh.
function show(past, name, content) {
  const stops = () => [...past.querySelectorAll("button, summary, a, [tabindex]")];
  const focused = stops().indexOf(document.activeElement);
  const open = [...past.querySelectorAll("details")].map((each) => each.open);
  past.replaceChildren(...content);
  past.dataset.device = name;
  past.querySelectorAll("details").forEach((each, index) => (each.open = open[index]));
  stops()[focused]?.focus({ preventScroll: true });
  for (const button of past.querySelectorAll("[data-days]")) {
    button.setAttribute("aria-pressed", button.dataset.days === days);
  }
  $("stored").hidden = !past.querySelector("[data-stored]");
  $("baseline").hidden = !past.querySelector(".verdict") || past.querySelector("[data-simulated]");
}

async function download(device) {
  const outcome = $("report-outcome");
  Object.assign(outcome, { textContent: "Making the report…", className: "" });
  try {
    const response = await get("report", { device, ...Object.fromEntries(new FormData($("report"))) });
    const [, name] = response.headers.get("Content-Disposition").split('"');
    const href = URL.createObjectURL(await response.blob());
    Object.assign(element("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    outcome.textContent = `✓ Downloaded ${name}`;
  } catch (error) {
    Object.assign(outcome, { textContent: error.message, className: "problem" });
  }
}
