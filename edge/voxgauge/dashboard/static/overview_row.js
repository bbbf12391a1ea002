// What the overview says of one device, and how much that calls for attention.

import { number, text } from "./dom.js";
import { lastSeen, now, onlyHearing } from "./live.js";
import { describe, reachable } from "./sign.js";

const DAY_MS = 86_400_000;
const QUIET_DAYS = 7;
const LEAST_HOMEWORK = 0.5;
// The worst first.
const CONCERNS = ["declining", "doubtful", "measure", "fault", "behind", "quiet", "unknown", "stable", "improving", "rig"];
const STATE_SYMBOLS = { fault: "⚠", muted: "⊘", waiting: "■" };
const relative = new Intl.RelativeTimeFormat("en", { numeric: "always" });

export function row(name, device) {
  const rig = onlyHearing(device);
  const cells = rig ? [{ title: "A hearing-aid rig", tone: "quiet", concern: "rig" }, {}] : [clarity(device), homework(device)];
  cells.push(state(device));
  const ranks = cells.filter((each) => each.concern).map((each) => CONCERNS.indexOf(each.concern));
  const rank = Math.min(...ranks);
  const spoke = Date.parse(device.trend?.last_speech);
  return {
    name,
    cells: [{ title: name, detail: spoke ? `Last speech ${ago(spoke)}` : "" }, ...cells],
    worrying: rank < CONCERNS.indexOf("unknown"),
    // The steepest decline first, and otherwise the longest unseen.
    order: [rank, rank === 0 ? Number(device.trend.change) || 0 : 0, cells[2].concern ? lastSeen(device) || 0 : Infinity],
  };
}

function clarity({ trend }) {
  if (!trend) return { title: "○ No trend", tone: "quiet", concern: "unknown" };
  const { direction, doubt, score, change, worse = [] } = trend;
  const judged = ["declining", "stable", "improving"].includes(direction);
  const signed = `${change >= 0.5 ? "+" : ""}${number(change)}`;
  const figures = Number.isFinite(score) && `Score ${number(score)}${judged && Number.isFinite(change) ? `, ${signed} from baseline` : ""}`;
  const cell = { title: text(trend.verdict), detail: figures || "", warnings: worse };
  if (direction === "declining") return { ...cell, tone: "bad", concern: "declining" };
  if (doubt === "speech_left_out" || (doubt === "unconfirmed" && change < 0)) return { ...cell, tone: "care", concern: "doubtful" };
  const tone = { improving: "good", stable: "" }[direction] ?? "quiet";
  if (worse.length) return { ...cell, tone, concern: "measure" };
  if (doubt === "old_data") return { ...cell, tone: "care", concern: "quiet" };
  if (now() - Date.parse(trend.last_speech) > QUIET_DAYS * DAY_MS) {
    return { ...cell, tone, warnings: ["No speech for over a week"], concern: "quiet" };
  }
  return { ...cell, tone, concern: judged ? direction : "unknown" };
}

function homework(device) {
  const { practice } = device;
  const { day, shipped, share_done: today } = practice?.homework ?? {};
  const began = Date.parse(`${day}T00:00`);
  if (!began) return { title: "No homework reported", tone: "quiet" };
  const reported = Array.isArray(practice.week) && practice.week.length ? practice.week.slice(-7) : [today];
  if (shipped && !reported.some(Boolean)) return { title: "No homework set", tone: "quiet" };
  // A running device reports at its own midnight, which may not be the page's.
  const missed = Math.max(Math.floor((now() - began) / DAY_MS), 0);
  const unheard = missed > 1 || !reachable(device) ? Math.min(missed, 7) : 0;
  const days = [...reported, ...Array(unheard).fill(NaN)].slice(-7);
  // Today is not over, so it counts only once it is done.
  const due = days.filter((share, index) => Number.isFinite(share) && (unheard || index < days.length - 1 || share >= 1));
  const done = due.reduce((sum, share) => sum + share, 0) / due.length;
  const symbol = (share) => (share === null ? "–" : Number.isNaN(share) ? "?" : share >= 1 ? "●" : share > 0 ? "◐" : "○");
  const detail = [due.length && `${number(100 * done)}% ${unheard ? "of what was reported" : "done"}`, !unheard && Number.isFinite(today) && `today ${number(100 * today)}%`];
  const behind = !shipped && done < LEAST_HOMEWORK;
  return {
    title: days.map(symbol).join(" "),
    detail: `${behind ? "⚠ " : ""}${detail.filter(Boolean).join(", ") || (unheard ? "Not reported" : "Rest day")}`,
    tone: behind ? "care" : "",
    concern: behind && "behind",
    symbols: true,
  };
}

function state(device) {
  const { look, title } = describe(device);
  const seen = lastSeen(device);
  const detail = Number.isFinite(seen) ? `Seen ${ago(seen)}` : "Never seen";
  if (look !== "fault" && device.health?.store_error) return { title: "⚠ Not saving results", detail, tone: "care", concern: "fault" };
  const fault = look === "fault" || device.status === "stopped";
  return { title: `${STATE_SYMBOLS[look] ?? "✓"} ${title}`, detail, tone: fault ? "care" : "", concern: fault && "fault" };
}

function ago(time) {
  const minutes = Math.floor((now() - time) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 120) return relative.format(-minutes, "minute");
  return minutes < 2880 ? relative.format(-Math.floor(minutes / 60), "hour") : relative.format(-Math.floor(minutes / 1440), "day");
}
