"""How often the trend is right, for simulated people who practise for months."""

import argparse
from dataclasses import dataclass, replace

import numpy as np

from voxgauge.trends.comparison import BASELINE_DAYS, compare

DAYS = 90


@dataclass(frozen=True)
class Habit:
    """How someone's scores vary, and how they practise."""

    day: float  # The deviation between days, which no amount of speech averages away.
    clip: float  # The deviation between sentences, or between words.
    clip_s: float
    clips: int  # On a usual day. Each day has between half and twice as many.
    tails: float | None = None  # Degrees of freedom of Student's t for days; None is normal.
    carry_over: float = 0.0  # The correlation of a day with the one before.
    skipped: float = 0.0  # The share of days without practice.


# The deviations are session_variation.py's, on TORGO without its overdriven sessions.
WORDS = Habit(day=1.76, clip=13.6, clip_s=0.65, clips=120)
SENTENCES = Habit(day=5.05, clip=6.9, clip_s=3.0, clips=40)
STEADIER = replace(SENTENCES, day=3)
SCENARIOS = {
    "words": WORDS,
    "words, all sessions": replace(WORDS, day=3.81),
    "sentences": SENTENCES,
    "sentences, all sessions": replace(SENTENCES, day=7.44),
    "day deviation 3": STEADIER,
    "3, heavy tails (t, 3)": replace(STEADIER, tails=3),
    "3, carry-over 0.3": replace(STEADIER, carry_over=0.3),
    "3, 2 days in 7 skipped": replace(STEADIER, skipped=2 / 7),
}


def directions(habit: Habit, truth: np.ndarray, chance: np.random.Generator) -> np.ndarray:
    """A row for each row of true scores: each calendar day's direction, NaN before the first."""
    shape = truth.shape
    if habit.tails:
        form = chance.standard_t(habit.tails, shape) * np.sqrt(1 - 2 / habit.tails)
    else:
        form = chance.standard_normal(shape)
    for day in range(1, shape[1]):
        new = np.sqrt(1 - habit.carry_over**2) * form[:, day]
        form[:, day] = habit.carry_over * form[:, day - 1] + new
    clips = np.round(habit.clips * 2 ** chance.uniform(-1, 1, shape))
    luck = chance.standard_normal(shape) * habit.clip / np.sqrt(clips)
    scores = truth + habit.day * form + luck
    found = np.full(shape, np.nan)
    for run, practised in enumerate(chance.random(shape) >= habit.skipped):
        days = np.flatnonzero(practised)
        if len(days) >= BASELINE_DAYS:
            verdicts = compare(days, scores[run, days], clips[run, days] * habit.clip_s)
            said = np.r_[np.nan, np.where(np.isnan(verdicts.recent), np.nan, verdicts.direction)]
            found[run] = said[np.cumsum(practised)]
    return found


def simulate(habit: Habit, runs: int, seed: int = 0) -> dict[str, float]:
    """The share of runs with each outcome. Changes begin on a random day from the 11th on."""
    chance = np.random.default_rng(seed)
    day, each = np.arange(DAYS), np.arange(runs)[:, None]
    steady = directions(habit, np.full((runs, DAYS), 60.0), chance)
    onset = chance.integers(10, DAYS - 5, (runs, 1))
    stepped = directions(habit, 60.0 - 10 * (day >= onset), chance)
    begins = chance.integers(10, DAYS - 60, (runs, 1))
    drifted = directions(habit, 60 - 15 * np.clip((day - begins) / 60, 0, 1), chance)
    declining = drifted[each, begins + np.arange(60)] == -1
    return {
        "stable by day 10": (steady[:, 9] == 0).mean(),
        "false change": (np.abs(steady) == 1).any(axis=1).mean(),
        "step in 5 days": (stepped[each, onset + np.arange(5)] == -1).any(axis=1).mean(),
        "step held": (stepped[each, np.minimum(onset + 20, DAYS - 1)] == -1).mean(),
        "drift in time": declining.any(axis=1).mean(),
        "drift held": declining[:, -1].mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    options = parser.parse_args()
    for name, habit in SCENARIOS.items():
        shares = simulate(habit, options.runs)
        print(f"{name:27}", *(f" {outcome} {share:6.1%}" for outcome, share in shares.items()))


if __name__ == "__main__":
    main()
