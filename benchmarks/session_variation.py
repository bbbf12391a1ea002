"""Measures how real scores vary between sessions, and whether a new exercise passes for a change.

uv run --extra train benchmarks/session_variation.py TORGO

The deviations that it prints belong in trend_simulation.py.
"""

import argparse
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from itertools import cycle
from pathlib import Path

import numpy as np
from real_sessions import PROMPTS, Take, in_a_row, score_corpus

from voxgauge import Scorer
from voxgauge.models.bundle import DEFAULT_MODEL
from voxgauge.results import Conditions
from voxgauge.store.totals import Totals
from voxgauge.summaries.summarizer import Session, Summarizer
from voxgauge.trends.comparison import compare
from voxgauge.trends.series import build_series

FEWEST_CLIPS = 7
# Speech has peaks 12 dB or more over its mean, so a session this loud was overdriven.
OVERDRIVEN_DBFS = -10
DAYS = 56
SESSION_S = 300
FIRST_DAY = date(2025, 3, 3)


def variation(takes: dict, prompt: str, loudest_dbfs: float) -> str:
    """The spread of one person's session means, less the part that the clips' spread explains."""
    people = [_by_session(own, loudest_dbfs) for key, own in takes.items() if key[0] == prompt]
    every = [session for sessions in people for session in sessions]
    repeated = [sessions for sessions in people if len(sessions) > 1]
    if not repeated:
        raise SystemExit("no speaker has two sessions on one microphone")
    within = np.average([s.var(ddof=1) for s in every], weights=[len(s) - 1 for s in every])
    excess = [
        np.var([s.mean() for s in sessions], ddof=1)
        - np.mean([s.var(ddof=1) / len(s) for s in sessions])
        for sessions in repeated
    ]
    freedom = [len(sessions) - 1 for sessions in repeated]
    between = max(np.average(excess, weights=freedom), 0)
    return (
        f"{prompt}s: {np.sqrt(between):.2f} between sessions ({sum(freedom)} degrees of freedom),"
        f" {np.sqrt(within):.2f} between clips; session means"
        f" {[[round(s.mean()) for s in sessions] for sessions in repeated]}"
    )


def _by_session(takes: list[Take], loudest_dbfs: float) -> list[np.ndarray]:
    """The scores of each session's clips."""
    sessions = defaultdict(list)
    for take in takes:
        if scored := [each for each in take.results if each.score is not None and each.speech_s]:
            values = [(each.score, each.level_dbfs) for each in scored]
            weights = [each.speech_s for each in scored]
            sessions[take.clip.session].append(np.average(values, axis=0, weights=weights))
    found = [np.array(clips).T for clips in sessions.values() if len(clips) >= FEWEST_CLIPS]
    return [scores for scores, levels in found if levels.mean() < loudest_dbfs]


def practise(takes: list[Take], specs: dict, chance: np.random.Generator) -> Totals:
    """One day's session, of clips drawn at random."""
    count = round(SESSION_S / np.mean([take.seconds for take in takes]))
    results, length_s = in_a_row(takes[index] for index in chance.integers(len(takes), size=count))
    summarizer = Summarizer(specs, "", lambda offset_s: datetime.fromtimestamp(offset_s, UTC))
    summarizer.cut(0, Session(id="day", label=None, ends_at_s=length_s, conditions=Conditions()))
    summarizer.add(results)
    (summary,) = summarizer.cut(length_s)
    return Totals.of_summary(summary, "practice", 1.0)


def called_a_change(days: list[Totals]) -> tuple[bool, bool]:
    """By the trend, and by the same rule on all of each day's speech pooled."""
    dated = [(FIRST_DAY + timedelta(index), day.scores) for index, day in enumerate(days)]
    said = {point.direction for series in build_series(dated) for point in series.points}
    shares = [list(day.scores.values()) for day in days]
    speech_s = np.array([sum(each.speech_s for each in day) for day in shares])
    sums = np.array([sum(each.score * each.speech_s for each in day) for day in shares])
    pooled = compare(np.arange(len(days)), sums / speech_s, speech_s)
    return bool(said & {"improving", "declining"}), bool(pooled.direction.any())


def change_exercises(takes: dict, specs: dict) -> None:
    """Each speaker turns from words to sentences and back, every week or every four."""
    chance, outcomes = np.random.default_rng(0), []
    for speaker in sorted({speaker for _, speaker, _ in takes}):
        own = [key for key in takes if key[:2] == ("sentence", speaker)]
        _, _, microphone = max(own, key=lambda key: len(takes[key]))
        days = {
            prompt: [
                practise(takes[prompt, speaker, microphone], specs, chance)
                for _ in range(DAYS // 2)
            ]
            for prompt in PROMPTS
        }
        found = []
        for length in (7, 28):
            for order in (PROMPTS, PROMPTS[::-1]):
                waiting = {prompt: iter(each) for prompt, each in days.items()}
                plan = cycle([prompt for prompt in order for _ in range(length)])
                found.append(called_a_change([next(waiting[next(plan)]) for _ in range(DAYS)]))
        outcomes += found
        print(f"{speaker:5} false changes {sum(split for split, _ in found)}", end="")
        for prompt, each in days.items():
            for name, share in sorted(Totals.sum(each).scores.items()):
                daily_s, kind = share.speech_s / len(each), name.partition("/")[2]
                print(f" | {prompt}s as {kind}: {share.score:.0f} for {daily_s:.0f} s", end="")
        print()
    split, pooled = np.sum(outcomes, axis=0)
    print(f"of {len(outcomes)} schedules, {split} gave a change; pooling the kinds, {pooled}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    options = parser.parse_args()
    scorer = Scorer(models=options.model, include_declined=True)
    takes = score_corpus(options.corpus, scorer)
    for prompt in PROMPTS:
        print("all sessions,  ", variation(takes, prompt, np.inf))
        print("not overdriven,", variation(takes, prompt, OVERDRIVEN_DBFS))
    change_exercises(takes, scorer.specs)


if __name__ == "__main__":
    main()
