// The plan's loudness target, in the only unit that this microphone can be judged in.

import { number } from "./dom.js";

const CALIBRATED = { field: "level_db_spl", low: 40, high: 100 };
const UNCALIBRATED = { field: "level_dbfs", low: -70, high: 0 };

// The target is null where there is none.
export function scaleOf({ setup, practice }) {
  if (setup?.calibrated_at) return { ...CALIBRATED, target: practice?.plan?.loudness_db_spl ?? null };
  return { ...UNCALIBRATED, target: practice?.plan?.loudness_dbfs ?? null };
}

export const reaches = (level, { target }) => Math.round(level) >= target;

// A level in dBFS means nothing to a speaker, so it is never shown.
export function describeLevel(level, scale, short) {
  if (!Number.isFinite(level)) return "";
  const verdict = scale.target !== null && (reaches(level, scale) ? "✓ Loud enough" : short);
  return [scale.field === CALIBRATED.field && `${number(level)} dB`, verdict].filter(Boolean).join("  ");
}
