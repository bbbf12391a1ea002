"""The latest sessions as the lines of a table. Prompts read one after another share a line."""

from collections.abc import Sequence
from itertools import groupby
from statistics import fmean

from msgspec import Struct

from voxgauge.measures import TASKS, measures_of, pool
from voxgauge.report import wording
from voxgauge.trends import Sitting


class Line(Struct, frozen=True, kw_only=True):
    first: Sitting
    sessions: int
    duration_s: float
    results: list[str]


def latest_lines(sittings: Sequence[Sitting]) -> list[Line]:
    """Takes and gives the newest first."""
    return [_line(list(same)) for _, same in groupby(sittings, _shared_by_a_line)]


def _shared_by_a_line(sitting: Sitting) -> object:
    if sitting.task == "reading" and sitting.kind == "session" and sitting.counted:
        return sitting.start.date(), sitting.model_version, tuple(sitting.kinds)
    return sitting.id, sitting.model_version


def _line(same: list[Sitting]) -> Line:
    """With the score, and the figures that the task is done for."""
    first, results = same[-1], []
    if scored := [(each.score, each.speech_s or 1) for each in same if each.score is not None]:
        scores, seconds = zip(*scored, strict=True)
        results.append(f"Score {wording.number(fmean(scores, seconds))}")
    for name, measure in measures_of(first.task).items():
        aim = measure.better == "higher" or measure.pooling in ("min", "max")
        parts = [(v, each.speech_s or 1) for each in same if (v := each.measures[name]) is not None]
        if aim and measure.tasks != TASKS and (pooled := pool(name, parts)):
            results.append(f"{measure.label} {wording.amount(pooled.value, name)}")
    if (reason := first.not_counted or first.reason) and reason != "exercise":
        empty = reason == "no_speech" and first.task != "speech"
        results.append("The task was not heard" if empty else wording.left_out(reason))
    duration_s = sum(each.duration_s for each in same)
    return Line(first=first, sessions=len(same), duration_s=duration_s, results=results)
