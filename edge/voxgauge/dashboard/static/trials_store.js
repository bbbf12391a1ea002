// The trials that the device holds. It is asked for them, so a reload or an outage loses none.

import { command, listen, now } from "./live.js";
import { reachable } from "./sign.js";

export const MOST_TRIALS = 2000;
const PATIENCE_MS = 20_000;
const RETRY_MS = 3000;
const HOUR_MS = 3_600_000;

export const store = {
  trials: new Map(), // By session.
  comparisons: [], // Pairs of a name and its number of trials.
  loaded: false,
  truncated: false,
  error: "",
  revision: 0, // Counts the changes.
};

let wanted = null; // `{hours}` or `{name}`.
let outdated = true;
let asking = false;
let notBefore = 0;
// Those that ended while the page was open. They are shown whatever the device's clock said.
const witnessed = new Set();
let arrivals = [];

export function startStore(page) {
  for (const kind of ["broker", "status"]) listen(kind, () => (outdated = true));
  listen("result", ({ data, model, retained }) => {
    if (!data || retained || model !== page.model || wanted?.name || store.trials.has(data.session)) return;
    // After a removal an older result takes its place, and that one is no news.
    if (data.seq) return;
    witnessed.add(data.session);
    arrivals.push(data);
    change(() => store.trials.set(data.session, data));
  });
  // One that waited out an outage. `resend` repeats those that are known, or too old to show.
  listen("summary", ({ data, model }) => {
    const unknown = data?.kind === "session" && model === page.model && !store.trials.has(data.session);
    if (unknown && !wanted?.name && !store.truncated && inPeriod(data)) outdated = true;
  });
  listen("removed", ({ data }) => {
    for (const trial of store.trials.values()) if (trial.id === data?.id) change(() => store.trials.delete(trial.session));
  });
  listen("sessions", ({ data }) => {
    if (data?.page === 1) store.comparisons = Object.entries(data.comparisons ?? {});
  });
}

export function want(choice) {
  wanted = choice;
  change(() => Object.assign(store, { trials: new Map(), loaded: false, truncated: false, error: "" }));
  refresh();
}

export function refresh() {
  outdated = true;
  notBefore = 0;
}

// The newest first.
export const shownTrials = () => [...store.trials.values()].sort((one, other) => Date.parse(other.start) - Date.parse(one.start));

export async function keepCurrent(page) {
  if (!outdated || asking || performance.now() < notBefore || !reachable(page.device)) return;
  const asked = wanted;
  // The device counts days in its own zone.
  const date = Number.isFinite(asked.hours) ? new Date(now() - (asked.hours + 24) * HOUR_MS).toISOString().slice(0, 10) : null;
  [outdated, asking, arrivals, notBefore] = [false, true, [], performance.now() + RETRY_MS];
  try {
    const { sessions } = await command("list_sessions", { model: page.model, date, name: asked.name, limit: MOST_TRIALS }, PATIENCE_MS);
    if (asked !== wanted) return;
    const listed = sessions.filter(({ kind }) => kind === "trial").map(({ id, summary, comparison }) => ({ ...summary, session: id, comparison }));
    const trials = [...arrivals, ...listed.filter((each) => asked.name || inPeriod(each) || witnessed.has(each.session))];
    const truncated = sessions.length >= MOST_TRIALS && (asked.name || inPeriod(sessions.at(-1).summary));
    change(() => Object.assign(store, { trials: new Map(trials.map((each) => [each.session, each])), loaded: true, truncated, error: "" }));
  } catch (error) {
    store.error = `The trials could not be listed. ${error.message}`;
    outdated = true;
  } finally {
    asking = false;
    page.draw();
  }
}

const inPeriod = (trial) => Date.parse(trial.end) >= now() - wanted?.hours * HOUR_MS;

function change(action) {
  action();
  store.revision += 1;
}
