// The practice view: one instruction or one result at a time, and the day's list.

import { $, confirmed, element, number, onPress, remember, remembered, setIcon, setText, text } from "./dom.js";
import { advance, guide, lead, nextGo, pause, runningGo, skip, startGuide, talk } from "./guide.js";
import { age } from "./live.js";
import { scaleOf } from "./loudness.js";
import { drawMeters, startMeters, steadyScore } from "./meters.js";
import { drawResult, isRecent } from "./result.js";
import { canHear, describe, listening, reachable } from "./sign.js";

const LATELY_MS = 60_000;
const OFFER_AGAIN_MS = 7 * 86_400_000;

let listed = null;
let declinedAt = null;

const offerKey = (page) => `offer/${page.name}`;

export function startPractice(page) {
  startGuide(page);
  startMeters(page);
  onPress($("session"), () => (page.device.session.session || guide.leading ? pause(page) : lead(page)));
  onPress($("skip"), () => skip(page).then(page.draw));
  onPress($("talk"), () => talk(page, $("session-name").value.trim() || null));
  $("steps").addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button) lead(page, Number(button.value));
  });
  onPress($("result-remove"), async () => {
    guide.leading = false;
    const ids = [page.device.results.get(page.model).session];
    if (await confirmed("Remove this result from the history?", "Remove it")) page.send("remove", { ids });
  });
  onPress($("offer-yes"), async () => {
    if (await page.send("enroll", { from_practice: true })) location.hash = "setup";
  });
  onPress($("offer-no"), () => remember(offerKey(page), (declinedAt = Date.now())));
}

export function drawPractice(page) {
  const { device } = page;
  const dueMs = advance(page);
  const running = reachable(device) ? runningGo(device) : null;
  const occupied = Boolean(running) || (guide.leading && reachable(device));
  const next = nextGo(device);
  // Without the device, an older result would be taken for that of the go it was in.
  const result = !running && reachable(device) && device.results.get(page.model);
  document.body.classList.toggle("leading", occupied && guide.leading);
  drawButton(device, occupied, next);
  $("result").hidden = !result;
  if (result) drawResult(device, result);
  $("result").classList.toggle("earlier", Boolean(result) && !isRecent(result));
  $("result-when").hidden = occupied;
  $("result-remove").hidden = occupied && !result?.unfamiliar_voice;
  setText($("result-next"), occupied || (result && isRecent(result)) ? whatNext(device, next, dueMs) : "");
  $("task").hidden = occupied && !running && Boolean(result);
  drawTask(page, running, next);
  drawSteps(device, occupied);
  $("today").hidden ||= occupied;
  $("free").hidden = occupied;
  $("talk").disabled = !canHear(device);
  const lately = listening(device) && age(device.scores.get(page.model)) < LATELY_MS ? steadyScore() : NaN;
  setText($("lately"), Number.isFinite(lately) ? `Clarity of the latest speech: ${number(lately)} of 100` : "");
  declinedAt ??= remembered(offerKey(page)) ?? 0;
  const offered = device.setup?.can_enroll && reachable(device) && Date.now() - declinedAt > OFFER_AGAIN_MS;
  $("offer").hidden = !offered || occupied;
}

function drawButton(device, occupied, next) {
  const begun = device.practice?.homework?.share_done > 0;
  let label = next ? (begun ? "Go on" : "Start") : "Talk freely";
  if (next && guide.misses) label = "Try again";
  if (device.session?.state === "muted") label = "Unmute and start";
  $("session").disabled = occupied ? false : !canHear(device);
  setText($("session").lastChild, occupied ? "Stop" : label);
  setIcon($("session"), occupied ? "stop" : "start");
}

function whatNext({ practice }, next, dueMs) {
  if (!next) return practice?.homework?.complete && practice.steps.length ? "✓ That is all for today. Well done." : "";
  const again = guide.misses > 0;
  if (dueMs === null) return again ? "Try again, or skip this one." : "";
  return `${again ? "Once more" : `Next: ${next.title}`}${dueMs > 0 ? `, in ${Math.ceil(dueMs / 1000)}` : ""}`;
}

function drawTask(page, running, next) {
  const { device } = page;
  const go = running ?? (canHear(device) ? next : null);
  const [title, instruction] = go ? [go.title, go.instruction] : withoutAGo(device);
  setText($("task-title"), text(title));
  setText($("task-place"), go ? placeOf(go, device) : "");
  setText($("instruction"), text(instruction));
  // The words come only once the monitor listens, or they would be read to nobody.
  setText($("prompt"), running?.task === "reading" ? text(running.prompt) : "");
  $("when-ready").hidden = !go || Boolean(running);
  $("task").dataset.task = running?.task ?? "";
  $("task").classList.toggle("long", text(running?.prompt).length > 120);
  $("skip").hidden = go?.index === undefined;
  $("meters").hidden = !running;
  if (running) drawMeters(page, running);
}

function withoutAGo(device) {
  if (!canHear(device)) return ["Not ready yet", describe(device).detail];
  const { steps, homework } = device.practice ?? {};
  if (!steps) return ["Talk freely", "Press the large button, and talk about anything you like."];
  if (!steps.length) return ["A rest day", "The plan has nothing for today. You can still talk freely."];
  if (homework.complete) return ["✓ All done for today", "To do an exercise again, choose it below."];
  return ["The rest was skipped", "To do an exercise after all, choose it below."];
}

function placeOf({ index, done, count, unit, extra }, { practice }) {
  if (index === undefined || !practice) return "";
  if (extra) return "An extra go";
  const step = `Step ${index + 1} of ${practice.steps.length}`;
  return unit === "seconds" || count === 1 ? step : `${step} · ${done + 1} of ${count}`;
}

function drawSteps(device, occupied) {
  const steps = device.practice?.homework?.steps ?? [];
  $("today").hidden = !steps.length;
  $("no-target").hidden = scaleOf(device).target !== null;
  const key = JSON.stringify([steps, canHear(device)]);
  if (key === listed || occupied) return;
  listed = key;
  const rows = steps.map(({ title, done, set, unit }, index) => {
    const button = Object.assign(element("button"), { value: index, disabled: !canHear(device) });
    const amount = `${done} of ${set}${unit === "seconds" ? " s" : ""}`;
    button.append(element("span", `${done >= set ? "✓" : "○"} ${text(title)}`), element("span", amount, "fact"));
    button.classList.toggle("done", done >= set);
    const row = element("li");
    row.append(button);
    return row;
  });
  $("steps").replaceChildren(...rows);
}
