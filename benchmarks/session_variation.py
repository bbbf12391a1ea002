"""Measures how real scores vary between sentences and between sessions, for trend_simulation.py."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from voxgauge import Scorer
from voxgauge.course import CourseTally, by_kind
from voxgauge.decoding import open_recording
from voxgauge.models.bundle import DEFAULT_MODEL
from voxgauge_train.corpora import read_corpus

FEWEST_CLIPS = 7


def measure(corpus: Path, model: str | None) -> tuple[float, float]:
    """The deviations between days and between sentences. It prints what lies behind them."""
    groups = defaultdict(list)
    for clip in read_corpus(corpus).clips:
        if clip.prompt_kind in ("word", "sentence"):
            groups[clip.prompt_kind, clip.speaker, clip.microphone, clip.session].append(clip.path)
    scorer = Scorer(models=model or DEFAULT_MODEL, include_declined=True)
    sessions, seconds = defaultdict(list), defaultdict(lambda: defaultdict(float))
    for (prompt, speaker, microphone, _), paths in groups.items():
        if len(paths) >= FEWEST_CLIPS:
            scores, kinds = _play(scorer, paths)
            if len(scores) >= FEWEST_CLIPS:
                sessions[prompt, speaker, microphone].append(scores)
            for kind, share in kinds.items():
                seconds[prompt, speaker][kind] += share.speech_s
    deviations = {}
    for prompt in ("word", "sentence"):
        people = [each for key, each in sessions.items() if key[0] == prompt]
        deviations[prompt] = day, clip, freedom = _components(people)
        connected = [
            s["connected"] / sum(s.values()) for key, s in seconds.items() if key[0] == prompt
        ]
        print(
            f"{prompt}s: {day:.2f} between sessions ({freedom} degrees of freedom), {clip:.2f}"
            f" between clips; {np.mean(connected):.0%} taken for connected speech"
            f" ({min(connected):.0%} to {max(connected):.0%} by speaker)"
        )
    # Few speakers have several sessions, so the larger of the two estimates is the safer.
    return max(day for day, _, _ in deviations.values()), deviations["sentence"][1]


def _play(scorer: Scorer, paths: list[Path]) -> tuple[np.ndarray, dict]:
    """One after another, as in a session. Gives each clip's score, and the speech by kind."""
    course, scores = CourseTally(0), []
    scorer.reset()
    for path in paths:
        with open_recording(path) as recording:
            scorer.reset(recording.sample_rate, offset_s=scorer.offset_s)
            results = [result for block in recording.blocks for result in scorer.push(block)]
        results += scorer.flush()
        for result in results:
            course.add(result)
        if scored := [each for each in results if each.score is not None and each.speech_s]:
            weights = [each.speech_s for each in scored]
            scores.append(np.average([each.score for each in scored], weights=weights))
    return np.array(scores), by_kind(course.finish(scorer.offset_s))


def _components(people: list[list[np.ndarray]]) -> tuple[float, float, int]:
    """The spread of one person's session means, less the part that the clips' spread explains."""
    every = [session for sessions in people for session in sessions]
    within = np.average([s.var(ddof=1) for s in every], weights=[len(s) - 1 for s in every])
    repeated = [sessions for sessions in people if len(sessions) > 1]
    if not repeated:
        raise SystemExit("no speaker has two sessions on one microphone")
    excess = [
        np.var([s.mean() for s in sessions], ddof=1)
        - np.mean([s.var(ddof=1) / len(s) for s in sessions])
        for sessions in repeated
    ]
    freedom = [len(sessions) - 1 for sessions in repeated]
    between = max(np.average(excess, weights=freedom), 0)
    return float(np.sqrt(between)), float(np.sqrt(within)), sum(freedom)
