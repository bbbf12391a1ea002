// Leads through the day's plan. Each go is one session, and the device counts what is done.

import { age, listen } from "./live.js";
import { figureOf, missed } from "./result.js";
import { reachable } from "./sign.js";

const RESULT_MS = 3500;
// An exercise needs a moment's rest, and a failure or marked words need reading.
const REST_MS = 5000;
const STORING_MS = 10_000;
const QUIET_S = 0.6;
const MOST_MISSES = 2;
const FREE_TALK = { task: "speech", title: "Talk freely", instruction: "Talk about anything you like. Press Stop when you have finished." };

export const guide = {
  leading: false,
  go: null, // The one that this page started last.
  chosen: null, // The index of a step that the user picked.
  misses: 0,
  passed: new Set(), // Steps that were skipped, and prompts that were skipped or read.
};

let busy = false;
let voicedUntilS = 0;
let knownSteps = null;
let screenLock = null;

const promptKey = (index, prompt) => `${index}/${prompt}`;
// A message may list a step and no progress for it.
const progressOf = (practice, index) => practice?.homework?.steps?.[index] ?? {};

export function startGuide(page) {
  listen("voice", ({ data }) => {
    if (data.pitch_hz) voicedUntilS = data.offset_s;
    if (isOurs(page.device) && enoughHeard(page, data)) act(() => page.send("stop"));
  });
  // A reload in the middle of a go carries on with it.
  guide.go = history.state;
  listen("session", ({ retained }) => (guide.leading ||= retained && isOurs(page.device)));
  listen("practice", ({ data }) => {
    const steps = JSON.stringify([data?.homework?.day, data?.steps]);
    if (steps !== knownSteps) Object.assign(guide, { chosen: null, misses: 0, passed: new Set() });
    knownSteps = steps;
  });
  // Nothing starts while nobody is looking at the instruction.
  addEventListener("hashchange", () => (guide.leading = false));
  document.addEventListener("visibilitychange", () => (guide.leading &&= !document.hidden));
}

// What comes next, or null when nothing is left.
export function nextGo({ practice }) {
  const indexes = [...(practice?.steps?.keys() ?? [])];
  for (const index of indexes.includes(guide.chosen) ? [guide.chosen, ...indexes] : indexes) {
    const step = practice.steps[index];
    const { done = 0, next_prompt } = progressOf(practice, index);
    const extra = done >= step.count;
    if (extra ? index !== guide.chosen : guide.passed.has(index)) continue;
    let [prompt] = step.prompts;
    if (step.task === "reading") {
      const open = step.prompts.slice(Math.max(step.prompts.indexOf(next_prompt), 0));
      prompt = open.find((each) => !guide.passed.has(promptKey(index, each))) ?? (extra ? prompt : null);
      if (!prompt) continue;
    }
    return { ...step, index, prompt, done, extra };
  }
  return null;
}

// The go that is running, whoever started it.
export function runningGo({ session, practice }) {
  if (!session?.session) return null;
  if (session.session === guide.go?.session) return guide.go;
  const step = practice?.steps.find(({ task }) => task === session.task && task !== "speech");
  const { title, instruction } = step ?? (session.prompt ? { title: "Read aloud", instruction: "" } : FREE_TALK);
  return { task: session.task ?? "speech", title, instruction, prompt: session.prompt };
}

export function lead(page, chosen = null) {
  if (chosen !== null) guide.passed.delete(chosen);
  Object.assign(guide, { chosen: chosen ?? guide.chosen, misses: 0 });
  const go = nextGo(page.device);
  return go ? begin(page, go) : talk(page, null);
}

export const talk = (page, label) => begin(page, { ...FREE_TALK, label });

export function pause(page) {
  guide.leading = false;
  return page.send("stop");
}

export async function skip(page) {
  const running = isOurs(page.device);
  const go = running ? guide.go : nextGo(page.device);
  if (!go) return;
  guide.passed.add(go.task === "reading" ? promptKey(go.index, go.prompt) : go.index);
  if (go.extra || go.task !== "reading") guide.chosen = null;
  guide.misses = 0;
  const next = nextGo(page.device);
  if (running) await (next ? begin(page, next) : pause(page));
}

// Call it at each drawing. Returns the milliseconds until the next go, or null if none is due.
export function advance(page) {
  const { device } = page;
  keepScreenOn(guide.leading);
  if (!guide.leading || busy || !reachable(device) || isOurs(device)) return null;
  const [{ go }, result] = [guide, device.results.get(page.model)];
  // Any other end was somebody's decision or a fault, and only the user takes the plan up again.
  const asPlanned = result?.session === go.session && (result.ended_by === "finished" || (go.ended && result.ended_by === "stop"));
  if (!asPlanned || result.retained || device.session.state !== "idle") return stopLeading();
  const heard = figureOf(result) !== null;
  const waitMs = Math.max((heard && go.task === "reading" && !result.words?.some(missed) ? RESULT_MS : REST_MS) - age(result), 0);
  if (!go.judged) {
    const counted = go.extra ? heard : progressOf(device.practice, go.index).done > go.done;
    if (heard && !counted && age(result) < STORING_MS) return waitMs;
    judge(go, counted, device);
  }
  const next = nextGo(device);
  if (!next || guide.misses >= MOST_MISSES || (go.extra && !guide.misses)) return stopLeading();
  if (!waitMs) begin(page, next);
  return waitMs;
}

function judge(go, counted, device) {
  go.judged = true;
  guide.misses = counted ? 0 : guide.misses + 1;
  if (!counted) return;
  // The device's `next_prompt` stays on one that was skipped, so then the page keeps its own place.
  const stuck = guide.passed.has(promptKey(go.index, progressOf(device.practice, go.index).next_prompt));
  if (go.extra || stuck) guide.passed.add(promptKey(go.index, go.prompt));
  if (nextGo(device)?.extra) guide.chosen = null;
}

function stopLeading() {
  guide.leading = false;
  return null;
}

const isOurs = ({ session }) => Boolean(session?.session) && session.session === guide.go?.session;

// The device ends a reading itself. It would wait seconds for another vowel, and never ends talk.
function enoughHeard({ device, model }, pulse) {
  const { go } = guide;
  if (go.ended || go.index === undefined || pulse.held_s || pulse.offset_s - voicedUntilS < QUIET_S) return false;
  const spokenS = device.scores.get(model)?.session_speech_s ?? 0;
  go.ended = go.task === "speech" ? spokenS >= secondsWanted(go) : pulse.repetitions > 0;
  return go.ended;
}

export const secondsWanted = (go) => (go.extra ? go.count : go.count - go.done);

function begin(page, go) {
  return act(async () => {
    const answer = await page.start({ task: go.task, prompt: go.task === "reading" ? go.prompt : null, label: go.label });
    guide.leading = Boolean(answer);
    if (answer) guide.go = { ...go, session: answer.session };
    history.replaceState(guide.go, "");
    scrollTo(0, 0);
    page.draw();
  });
}

async function act(action) {
  busy = true;
  try {
    await action();
  } finally {
    busy = false;
  }
}

// Nobody touches the phone while it leads. Browsers offer this only on localhost or with HTTPS.
function keepScreenOn(wanted) {
  if (wanted === Boolean(screenLock) || !navigator.wakeLock) return;
  screenLock?.then((lock) => lock?.release());
  screenLock = wanted ? navigator.wakeLock.request().catch(() => null) : null;
}
