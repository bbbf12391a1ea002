"""A period's first days beside its latest, and the changes of conditions that could mislead."""

from collections.abc import Sequence
from datetime import date
from statistics import median

from msgspec import Struct

from voxgauge.measures import MEASURES, SPOKEN_TASKS, TASKS, Task
from voxgauge.report.wording import REMEDIES
from voxgauge.trends import Period, Span
from voxgauge.trends.comparison import BASELINE_DAYS

_NOTABLE_SNR_DB = 6.0
_NOTABLE_SHARE = 0.2


class Course(Struct, frozen=True, kw_only=True):
    """A measure that gets no verdict."""

    task: Task
    measure: str
    values: list[tuple[date, float]]
    ends: tuple[float, float] | None  # The medians of its first days and its latest.


class Overview(Struct, frozen=True, kw_only=True):
    courses: list[Course]
    snr_change_db: float | None  # None unless it is notable.
    grown_losses: dict[
        str, tuple[float, float]
    ]  # Shares of the speech at first and now, by reason.


def overview(period: Period) -> Overview:
    by_task = {task: [day for day in period.days if day.task == task] for task in TASKS}
    courses = {
        name: course
        for name, measure in MEASURES.items()
        if not measure.verdict and measure.pooling != "sum" and (course := _course(by_task, name))
    }
    first_snr, latest_snr = ("snr_db" in courses and courses["snr_db"].ends) or (0, 0)
    snr_change = latest_snr - first_snr
    losses = {}
    for days in (by_task[task] for task in SPOKEN_TASKS):
        for reason in REMEDIES if (count := _each_end(days)) else ():
            first, latest = _share(days[:count], reason), _share(days[-count:], reason)
            if latest - first >= _NOTABLE_SHARE:
                losses[reason] = first, latest
    return Overview(
        courses=list(courses.values()),
        snr_change_db=snr_change if abs(snr_change) >= _NOTABLE_SNR_DB else None,
        grown_losses=losses,
    )


def _course(by_task: dict[Task, list[Span]], name: str) -> Course | None:
    """In the first task that has the measure."""
    for task in MEASURES[name].tasks:
        values = [(day.start, v) for day in by_task[task] if (v := day.measures[name]) is not None]
        if values:
            ends = None
            if count := _each_end(values):
                ends = median(v for _, v in values[:count]), median(v for _, v in values[-count:])
            return Course(task=task, measure=name, values=values, ends=ends)
    return None


def _each_end(days: Sequence[object]) -> int:
    return min(BASELINE_DAYS, len(days) // 2)


def _share(days: Sequence[Span], reason: str) -> float:
    heard_s = sum(day.speech_s + sum(day.left_out_s.values()) for day in days)
    return sum(day.left_out_s.get(reason, 0) for day in days) / heard_s if heard_s else 0.0
