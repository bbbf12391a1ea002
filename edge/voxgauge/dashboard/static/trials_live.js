// A rig's figures: live while there is sound, and otherwise those of the last trial.

import { $, number, setText } from "./dom.js";
import { age, listen } from "./live.js";
import { listening } from "./sign.js";
import { earScore, earText, labelOf, lossOf, whyNoScore } from "./trials_words.js";

const FRESH_MS = 3500;
const RATING_MS = 30_000;

let trial = null; // The one that was last seen to run, with the time when it began.
let missing = { ear: null, scores: 0 };

export function startLive(page) {
  listen("session", ({ data }) => {
    if (data?.session && data.session !== trial?.id) {
      trial = { id: data.session, at: performance.now(), rated: false };
      missing = { ear: null, scores: 0 };
    }
    if (trial && !data?.session) trial.ended ??= { at: performance.now() };
  });
  listen("result", ({ data }) => {
    if (trial && data?.session === trial.id) trial.rated = true;
  });
  listen("score", ({ data, model }) => {
    if (!data || model !== page.model) return;
    const without = ["left", "right"].filter((ear) => !Number.isFinite(data[ear]));
    const ear = without.length === 1 ? without[0] : null;
    missing = { ear, scores: ear === missing.ear ? missing.scores + 1 : 1 };
  });
}

export function drawLive({ device, model }) {
  const { title, note, figures, stale } = showing(device, model);
  setText($("trial-showing"), title);
  setText($("trial-note"), note);
  setText($("trial-better"), number(figures?.score));
  $("trial-ears").classList.toggle("stale", Boolean(stale));
  for (const ear of ["left", "right"]) {
    setText($(`trial-${ear}`), earText(figures, ear));
    $(`trial-${ear}`).parentNode.querySelector("i").style.width = `${Number(earScore(figures, ear)) || 0}%`;
  }
  const when = figures?.session ? "was silent in the last trial" : "is silent";
  setText($("trial-dead-ear"), figures?.dead_ear ? `The ${figures.dead_ear} ear ${when}. Check its aid, lead and channel.` : "");
  const assumed = figures ?? device.session ?? {};
  const level = assumed.full_scale_db_spl
    ? `${number(assumed.level_db_spl)} dB SPL (full scale ${number(assumed.full_scale_db_spl, 1)})`
    : "taken to be comfortable";
  const mono = Number.isFinite(figures?.score) && !Number.isFinite(figures.left ?? figures.right);
  setText($("trial-assumed"), `Hearing loss: ${lossOf(assumed)}\nLevel: ${level}${mono ? ". One channel, for both ears" : ""}`);
}

function showing(device, model) {
  const running = device.session?.session;
  const result = device.results.get(model);
  const since = running ? trial?.at : result?.at;
  const current = (message) => listening(device) && message && !(message.at < since) && (running || age(message) < FRESH_MS);
  const [score, unscored] = [device.scores.get(model), device.unscored].map((each) => (current(each) ? each : null));
  const title = running ? `This trial: ${labelOf(device.session)}` : "Between trials";
  if (!running && trial && !trial.rated && age(trial.ended) < RATING_MS) return { title: "The last trial", note: "Rating it." };
  const blind = running && device.session.reference ? "A blind estimate. HASPI comes when the trial ends." : "The last three seconds.";
  if (unscored?.reason === "two_voices" && !(score?.at > unscored.at)) {
    return { title, note: device.session?.reference ? "Two talkers. HASPI comes when the trial ends." : `${whyNoScore(unscored)}.` };
  }
  if (score) {
    // A sentence's first score can come a hop later for one ear.
    const figures = { ...score, dead_ear: missing.scores > 1 ? missing.ear : null };
    return { title, note: blind, figures, stale: age(score) >= FRESH_MS };
  }
  if (running || !result) return { title, note: listening(device) ? "Waiting for sound." : "" };
  return { title: `The last trial: ${labelOf(result)}`, note: outcome(result), figures: result };
}

function outcome(result) {
  if (!Number.isFinite(result.score)) return `${whyNoScore(result)}. It is left out.`;
  if (!result.reference) return "The blind model's estimate of HASPI.";
  return `HASPI against ${result.reference}. MBSTOI ${number(result.mbstoi, 2)}, HASQI ${number(result.hasqi, 2)}.`;
}
