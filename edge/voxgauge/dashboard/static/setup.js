// Enrolling and calibrating. The monitor does the work, and says how it is going on `setup`.

import { $, setText, text } from "./dom.js";
import { reachable } from "./sign.js";

const [LOWEST_DB, HIGHEST_DB] = [30, 130];
const TASKS = {
  enroll: { since: "enrolled_at", known: "Learnt on", unknown: "Not learnt yet", done: "Other voices now get no score." },
  calibrate: { since: "calibrated_at", known: "Calibrated on", unknown: "Not calibrated", done: "Loudness is now in dB SPL." },
};

export function startSetup(page) {
  const input = $("reading").elements.db_spl;
  input.addEventListener("input", () => input.setCustomValidity(""));
  $("reading").addEventListener("submit", async (event) => {
    event.preventDefault();
    const db_spl = Number(input.value.replace(",", ".").replace(/db.*$/i, ""));
    if (db_spl >= LOWEST_DB && db_spl <= HIGHEST_DB) {
      if (await page.send("meter_reading", { db_spl })) input.value = "";
    } else {
      input.setCustomValidity(`Enter a number from ${LOWEST_DB} to ${HIGHEST_DB}.`);
      input.reportValidity();
    }
  });
}

export function drawSetup({ device }) {
  for (const [name, words] of Object.entries(TASKS)) {
    const card = $(name);
    const setup = reachable(device) ? device.setup : null;
    const since = setup?.[words.since];
    const { state, progress, problem } = setup?.task === name ? setup : {};
    const busy = state === "listening" || state === "needs_reading";
    const phases = busy ? [state] : ["ready", since && "known"];
    const hadFocus = card.contains(document.activeElement);
    for (const part of card.querySelectorAll("[data-when]")) {
      part.hidden = !part.dataset.when.split(" ").some((each) => phases.includes(each));
    }
    // Not on to a button, where a second press would cancel what the first began.
    if (hadFocus && document.activeElement.closest("[hidden]")) card.querySelector("h2").focus();
    if (card.dataset.state !== state && state === "needs_reading") $("reading").elements.db_spl.focus();
    card.dataset.state = state;
    card.querySelector("progress").value = Number(progress) || 0;

    const day = new Date(since).toLocaleDateString("en-GB", { dateStyle: "long" });
    const fact = since ? `✓ ${words.known} ${day}` : `○ ${words.unknown}`;
    setText(card.querySelector("[data-part=fact]"), setup ? fact : "");
    const outcome = card.querySelector("[data-part=outcome]");
    outcome.className = problem ? "problem" : "success";
    if (state === "failed") setText(outcome, `That did not work: ${text(problem)}. Nothing was changed.`);
    else if (problem) setText(outcome, `That could not be used: ${text(problem)}.`);
    else setText(outcome, state === "done" ? `Done. ${words.done}` : "");
  }
}
