"""Turns one series' days into its baseline, its daily points and its latest verdict."""

from datetime import date, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxgauge.messages.trend import Doubt
from voxgauge.trends.comparison import (
    BASELINE_DAYS,
    FEWEST_RECENT_DAYS,
    Comparison,
    Flags,
    compare,
    lapse_days,
)
from voxgauge.trends.losses import Losses
from voxgauge.trends.records import Baseline, Point, Standing
from voxgauge.trends.variation import Days
from voxgauge.trends.visits import compare_visits

DAYS_TO_VERDICT = BASELINE_DAYS + FEWEST_RECENT_DAYS
# Indexed by a direction of 0, 1 or -1, and by _WITHHELD.
_OF_CLARITY = np.array(["stable", "improving", "insufficient_data", "declining"], dtype=object)
_OF_MEASURE = np.array(["stable", "rising", "insufficient_data", "falling"], dtype=object)
_WITHHELD = 2


def judge(
    days: Days, losses: Losses | None, since: date, *, clarity: bool
) -> tuple[Baseline | None, list[Point], Standing]:
    """Points before `since` are left out, except the latest, but they still shape the others."""
    found = compare(days)
    left_out = losses.latest() if losses else None
    losing = losses.grown_on(days.numbers) if losses else np.zeros(len(days.numbers), bool)
    directions = _directions(found, losing, clarity)
    # Days on which nothing could be used come after the last point.
    direction = _directions(found, np.array([left_out is not None]), clarity)[-1]
    limits = (0.0, 100.0) if clarity else (-np.inf, np.inf)
    start = min(int(np.searchsorted(days.numbers, since.toordinal())), len(days.numbers) - 1)
    points = _points(days, found, directions, limits, start)
    visits, change = compare_visits(days, found.variation), points[-1].change
    margin = float(found.change_margin[-1])
    standing = Standing(
        direction=direction,
        doubt=_doubt(found, left_out is not None) if direction == "insufficient_data" else None,
        recent_since=date.fromordinal(days.numbers[-found.recent_days[-1]]),
        recent_days=int(found.recent_days[-1]),
        lapses_after=points[-1].day + timedelta(lapse_days(days.numbers)),
        change_interval=None if change is None else (change - margin, change + margin),
        since_first=visits.since_first,
        since_last=visits.since_last,
        per_month=visits.per_month,
        left_out=left_out,
    )
    return _baseline(days, found, limits), points, standing


def _directions(found: Comparison, losing: Flags, clarity: bool) -> NDArray[Any]:
    withheld = (found.direction == 0) & (~found.judged | found.thin | found.suspected | losing)
    if clarity:
        # Leaving out the worst speech raises the score.
        withheld |= (found.direction > 0) & losing
    names = _OF_CLARITY if clarity else _OF_MEASURE
    return names[np.where(withheld, _WITHHELD, found.direction)]


def _doubt(found: Comparison, losing: bool) -> Doubt:
    if not found.judged[-1]:
        return "too_few_days"
    if losing:
        return "speech_left_out"
    return "unconfirmed" if found.suspected[-1] else "too_little_speech"


def _baseline(days: Days, found: Comparison, limits: tuple[float, float]) -> Baseline | None:
    if found.baseline_days == len(days.numbers) < BASELINE_DAYS:
        return None  # The next day may still join it.
    margins = np.array([-1, 0, 1]) * found.baseline_margin
    low, score, high = np.clip(found.baseline + margins, *limits).tolist()
    first_day, last_day = map(date.fromordinal, days.numbers[[0, found.baseline_days - 1]])
    return Baseline(score=score, interval=(low, high), first_day=first_day, last_day=last_day)


def _points(
    days: Days, found: Comparison, directions: NDArray[Any], limits: tuple[float, float], start: int
) -> list[Point]:
    low, recent, high = (
        np.clip(found.recent + sign * found.margin, *limits)[start:].tolist() for sign in (-1, 0, 1)
    )
    points = list(
        map(
            Point,
            map(date.fromordinal, days.numbers[start:].tolist()),
            days.values[start:].tolist(),
            days.seconds[start:].tolist(),
            directions[start:].tolist(),
            recent,
            zip(low, high, strict=True),
            (found.recent - found.baseline)[start:].tolist(),
            found.threshold[start:].tolist(),
        )
    )
    for shown in np.flatnonzero(~found.judged[start:]).tolist():
        point, count = points[shown], start + shown + 1
        closed = found.baseline_days < count
        needed = (found.baseline_days + FEWEST_RECENT_DAYS if closed else DAYS_TO_VERDICT) - count
        points[shown] = Point(point.day, point.score, point.speech_s, days_needed=needed)
    return points
