"""How often the trend is right, for simulated people who practise for months.

trend_simulation.py                         with the deviations measured on TORGO
trend_simulation.py --day 3 --sentence 9    with others
trend_simulation.py --measure CORPUS        measure them through the runtime first
"""

import argparse
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from voxgauge.trends.comparison import BASELINE_DAYS, compare

SENTENCE_S = 3.0
DAYS = 90


@dataclass(frozen=True)
class Habit:
    """How someone's scores vary, and how they practise."""

    day: float = 2.0  # The deviation between days, which no amount of speech averages away.
    sentence: float = 7.5
    sentences: int = 40  # On a usual day. Each day has between half and twice as many.
    tails: float | None = None  # Degrees of freedom of Student's t for days; None is normal.
    carry_over: float = 0.0  # The correlation of a day with the one before.
    skipped: float = 0.0  # The share of days without practice.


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
    sentences = np.round(habit.sentences * 2 ** chance.uniform(-1, 1, shape))
    luck = chance.standard_normal(shape) * habit.sentence / np.sqrt(sentences)
    scores = truth + habit.day * form + luck
    found = np.full(shape, np.nan)
    for run, practised in enumerate(chance.random(shape) >= habit.skipped):
        days = np.flatnonzero(practised)
        if len(days) >= BASELINE_DAYS:
            verdicts = compare(days, scores[run, days], sentences[run, days] * SENTENCE_S)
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
        "drift in time": declining.any(axis=1).mean(),
        "drift held": declining[:, -1].mean(),
    }


def scenarios(habit: Habit) -> dict[str, Habit]:
    return {
        "as measured": habit,
        "a quarter of the speech": replace(habit, sentences=habit.sentences // 4),
        "day deviation 3": replace(habit, day=3),
        "day deviation 4": replace(habit, day=4),
        "day deviation 6": replace(habit, day=6),
        "heavy tails (t, 3)": replace(habit, tails=3),
        "carry-over 0.3": replace(habit, carry_over=0.3),
        "carry-over 0.6": replace(habit, carry_over=0.6),
        "2 days in 7 skipped": replace(habit, skipped=2 / 7),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--day", type=float, default=Habit.day)
    parser.add_argument("--sentence", type=float, default=Habit.sentence)
    parser.add_argument("--sentences", type=int, default=Habit.sentences)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--measure", type=Path, metavar="CORPUS")
    parser.add_argument("--model", help="For --measure. By default the default model.")
    options = parser.parse_args()
    if options.measure:
        from session_variation import measure

        options.day, options.sentence = measure(options.measure, options.model)
    habit = Habit(options.day, options.sentence, options.sentences)
    print(habit, file=sys.stderr)
    for name, scenario in scenarios(habit).items():
        shares = simulate(scenario, options.runs)
        print(
            f"{name:24}",
            *(f"{outcome} {share:6.1%}" for outcome, share in shares.items()),
            sep="  ",
        )


if __name__ == "__main__":
    main()
