// Enrolling and calibrating. The monitor does the work, and says how it is going on `setup`.

import { $, confirmed, onPress, sentence, setText, text } from "./dom.js";
import { canHear, describe, reachable } from "./sign.js";

const [LOWEST_DB, HIGHEST_DB] = [30, 130];
const TASKS = {
  enroll: { since: "enrolled_at", known: "Learnt on", unknown: "Not learnt yet", done: "Other voices now get no score." },
  calibrate: { since: "calibrated_at", known: "Calibrated on", unknown: "Not calibrated", done: "Loudness is now in real decibels." },
};

// The monitor's words for a problem, and what the user can do about it.
const ADVICE = [
  [/too noisy/, "The room is too noisy. Quieten it, or move closer to the microphone."],
  [/gain is too high/, "It is too loud for the microphone. Move back a little, or turn the microphone down."],
  [/two voices/, "Two voices were heard. Try again while nobody else is talking."],
  [/^heard .* enrolling needs/, "Too little speech was heard. Try again, and keep talking until the bar is full."],
  [/^heard .* calibrating needs/, "Too little voice was heard. Try again, and hold the “ah” until the bar is full."],
];

const advise = (problem) => ADVICE.find(([pattern]) => pattern.test(problem))?.[1] ?? sentence(problem);
const needsToHear = (button) => "listens" in button.dataset;

async function press(page, button) {
  const { action, confirm } = button.dataset;
  const { session, state } = page.device.session;
  if (confirm && !(await confirmed(confirm, button.textContent))) return;
  if (needsToHear(button)) {
    if (session && !(await confirmed("A session is running. End it, and go on with Set up?", "End the session"))) return;
    if (state === "muted" && !((await confirmed("The monitor is muted. Unmute it?", "Unmute")) && (await page.send("unmute")))) return;
  }
  page.send(action, { from_practice: "fromPractice" in button.dataset || undefined });
}

export function startSetup(page) {
  for (const button of document.querySelectorAll("[data-action]")) onPress(button, () => press(page, button));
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
  for (const button of document.querySelectorAll("[data-action]")) {
    button.disabled = !(needsToHear(button) ? canHear : reachable)(device);
  }
  for (const [name, words] of Object.entries(TASKS)) {
    const card = $(name);
    const setup = reachable(device) ? device.setup : null;
    const since = setup?.[words.since];
    const { state, progress, problem } = setup?.task === name ? setup : {};
    const busy = state === "listening" || state === "needs_reading";
    const deaf = state === "listening" && !canHear(device);
    const phases = busy ? [deaf ? "deaf" : state] : ["ready", since && "known", setup?.can_enroll && "heard"];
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
    outcome.className = problem || deaf ? "problem" : "success";
    if (deaf) setText(outcome, `${describe(device).title}. ${describe(device).detail}`);
    else if (state === "failed") setText(outcome, `${advise(text(problem))} Nothing was changed.`);
    else if (problem) setText(outcome, advise(text(problem)));
    else setText(outcome, state === "done" ? `Done. ${words.done}` : "");
  }
}
