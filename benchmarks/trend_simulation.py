"""How often the verdicts are right, for simulated people who do every task for months.

uv run benchmarks/trend_simulation.py
"""

import argparse
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from voxgauge.measures import MEASURES, TASKS, measures_of
from voxgauge.trends.comparison import BASELINE_DAYS, compare
from voxgauge.trends.rules import CLARITY, Rule, rule_for
from voxgauge.trends.variation import Days

GAP = 43.0  # Points from typical to severe speakers.
LEVEL = 60.0
RISE_DB = 8.0  # Of loudness, over a course of therapy.
# People who share their days are simulated together, as the rows of one array.
GROUP = 250
# Some people vary more than others: 95% lie between 0.6 and 1.6 times the usual deviation.
UNEVENNESS = 0.25


@dataclass(frozen=True)
class Habit:
    """When someone is recorded, and how their days vary."""

    gap: int = 1  # Days between recordings. Visits come up to a seventh of it early or late.
    span: int = 90
    skipped: float = 0.0
    carry_over: float = 0.0  # The correlation of a day with the one before.
    tails: float | None = None  # Degrees of freedom of Student's t for days; None is normal.
    spread: float = 1.0  # Times the deviation that the rules take as usual.
    speech_s: float = 60.0  # Of each kind on a usual day. A day has from half to twice as much.


DAILY = Habit()
CORRELATED = replace(DAILY, carry_over=0.3)
WEEKLY = replace(CORRELATED, gap=7, span=365, skipped=0.1)
MONTHLY = replace(CORRELATED, gap=30, span=360)
SCENARIOS = {
    "daily": DAILY,
    "daily, correlated 0.3": CORRELATED,
    "daily, correlated 0.5": replace(DAILY, carry_over=0.5),
    "correlated 0.3, outlying days": replace(CORRELATED, tails=4),
    "correlated 0.3, 2 days in 7 skipped": replace(CORRELATED, skipped=2 / 7),
    "correlated 0.3, 20 s a day": replace(CORRELATED, speech_s=20),
    "correlated 0.3, 1.3 times the spread": replace(CORRELATED, spread=1.3),
    "weekly, 1 in 10 missed": WEEKLY,
    "monthly": MONTHLY,
    "monthly, 1.3 times the spread": replace(MONTHLY, spread=1.3),
}
LEVEL_SCENARIOS = {"daily": CORRELATED, "weekly": WEEKLY, "monthly": MONTHLY}
# Free speech, read sentences and read words; then every other verdict of every task. Loudness is
# judged in dB SPL or in dBFS, and a vowel's length in the task that asks for one.
RULES = [CLARITY] * 3 + [
    rule_for(measure, task)
    for task in TASKS
    for name, measure in measures_of(task).items()
    if measure.verdict and name != "level_dbfs" and (task, name) != ("speech", "longest_vowel_s")
]


def schedule(habit: Habit, chance: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The days with speech, and the seconds of each."""
    days = np.arange(0, habit.span, habit.gap)
    days += chance.integers(-(habit.gap // 7), habit.gap // 7 + 1, len(days))
    days = days[chance.random(len(days)) >= habit.skipped]
    return days, habit.speech_s * 2 ** chance.uniform(-1, 1, len(days))


def steady(
    habit: Habit, rule: Rule, days: np.ndarray, seconds: np.ndarray, chance: np.random.Generator
) -> np.ndarray:
    """A row of daily values for each person of a group."""
    shape = len(days), GROUP
    if habit.tails:
        form = chance.standard_t(habit.tails, shape) * np.sqrt(1 - 2 / habit.tails)
    else:
        form = chance.standard_normal(shape)
    for index, kept in enumerate(habit.carry_over ** np.diff(days), 1):
        form[index] = kept * form[index - 1] + np.sqrt(1 - kept**2) * form[index]
    luck = chance.standard_normal(shape) * np.sqrt(rule.half_weight_s / seconds)[:, None]
    own = habit.spread * np.exp(UNEVENNESS * chance.standard_normal(GROUP))
    return LEVEL + (rule.usual_spread * (LEVEL if rule.relative else 1) * own * (form + luck)).T


def simulate_group(habit: Habit, chance: np.random.Generator) -> dict[str, float]:
    days, seconds = schedule(habit, chance)

    def directions(rule: Rule, truth: np.ndarray | float = 0.0) -> np.ndarray:
        values = steady(habit, rule, days, seconds, chance) + truth
        return compare(Days(days, values, seconds, rule)).direction

    false = np.array([directions(rule).any(axis=1) for rule in RULES])
    # A fall begins at any time after the baseline, which for visits is the first one.
    earliest, allowed = (BASELINE_DAYS, 5) if habit.gap == 1 else (1, 3)
    onset = chance.integers(earliest, len(days) - allowed + 1, (GROUP, 1))
    fallen, soon = np.arange(len(days)) >= onset, onset + np.arange(allowed)
    large, small = (directions(CLARITY, -points * fallen) == -1 for points in (GAP / 2, GAP / 4))
    drift = directions(CLARITY, -GAP / 2 * days / days[-1]) == -1
    return {
        "false change, any measure": false.any(axis=0).mean(),
        "in one clarity series": false[:3].mean(),
        "half the gap caught": np.take_along_axis(large, soon, 1).any(axis=1).mean(),
        "still shown at the end": large[:, -1].mean(),
        "a quarter caught": np.take_along_axis(small, soon, 1).any(axis=1).mean(),
        "slow half caught": drift.any(axis=1).mean(),
    }


def simulate(habit: Habit, people: int, seed: int = 0) -> dict[str, float]:
    """The share of people with each outcome. `Caught` is within five days or three visits."""
    chance = np.random.default_rng(seed)
    groups = [simulate_group(habit, chance) for _ in range(max(people // GROUP, 1))]
    return {name: float(np.mean([group[name] for group in groups])) for name in groups[0]}


def simulate_level(habit: Habit, people: int, seed: int = 0) -> dict[str, float]:
    """The recorded level, with a gain that differs each time, and with one that is kept."""
    chance, rule = np.random.default_rng(seed), rule_for(MEASURES["level_dbfs"], "speech")
    loose = msgspec.structs.replace(rule, usual_spread=rule.loose_spread)
    false, risen = [], []
    for _ in range(max(people // GROUP, 1)):
        days, seconds = schedule(habit, chance)
        values = steady(habit, loose, days, seconds, chance)
        false.append(compare(Days(days, values, seconds, rule)).direction.any(axis=1))
        values = steady(habit, rule, days, seconds, chance) + RISE_DB * days / days[-1]
        risen.append(compare(Days(days, values, seconds, rule)).direction[:, -1] == 1)
    return {"false change, any gain": float(np.mean(false)), "rise shown": float(np.mean(risen))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print(f"{len(RULES)} verdicts for each of {options.people} people")
    runs = [(name, simulate, habit) for name, habit in SCENARIOS.items()]
    runs += [(f"level, {name}", simulate_level, habit) for name, habit in LEVEL_SCENARIOS.items()]
    for name, run, habit in runs:
        shares = run(habit, options.people, options.seed)
        print(f"{name:37}", *(f"| {outcome} {share:5.1%}" for outcome, share in shares.items()))


if __name__ == "__main__":
    main()
