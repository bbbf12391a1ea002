"""Sorts days into series that compare like with like, and picks the one that speaks for all."""

import math
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import product
from typing import get_args

import numpy as np
from msgspec.structs import replace

from voxgauge.messages import Basis, Direction, Trend
from voxgauge.results import Share, SpeechKind
from voxgauge.store.totals import series_name
from voxgauge.trends.comparison import BASELINE_DAYS, FEWEST_RECENT_DAYS, STALE_DAYS, compare
from voxgauge.trends.records import Baseline, Interval, Point, Series

Days = Sequence[tuple[date, Mapping[str, Share]]]  # Rising, with each day's scores by series.

LEAST_SPEECH_S = 20.0
DAYS_TO_VERDICT = BASELINE_DAYS + FEWEST_RECENT_DAYS
# Up to a quarter of one kind of speech passes for the other, and must not count as that exercise.
_LEAST_TO_OTHER_KIND = 0.5
_DIRECTIONS: dict[int, Direction] = {1: "improving", 0: "stable", -1: "declining"}
_URGENCY = ("declining", "improving", "stable", "insufficient_data")
_KINDS: tuple[SpeechKind, ...] = ("connected", "words")
_SERIES = {series_name(*pair): pair for pair in product(get_args(Basis), _KINDS)}


def build_series(days: Days, *, since: date = date.min) -> list[Series]:
    """Points before `since` are left out, except the latest, but they still shape the others."""
    found = []
    for name, (basis, kind) in _SERIES.items():
        rival = series_name(basis, "connected" if kind == "words" else "words")
        counted = [
            (day, share)
            for day, scores in days
            if (share := scores.get(name))
            and share.speech_s >= LEAST_SPEECH_S
            and (
                rival not in scores
                or share.speech_s >= _LEAST_TO_OTHER_KIND * scores[rival].speech_s
            )
        ]
        if counted:
            baseline, points = _judge(counted, min(since, counted[-1][0]))
            found.append(
                Series(name=name, basis=basis, speech_kind=kind, baseline=baseline, points=points)
            )
    return found


def headline(blank: Trend, series: Sequence[Series], days: Days, today: date) -> Trend:
    """Fill in the trend from one series: any that has changed, or else the longest-standing."""
    current = [each for each in series if (today - each.points[-1].day).days <= STALE_DAYS]
    if not current:
        return _without_recent_days(blank, series, days, today)
    chosen = min(current, key=_precedence)
    point = chosen.points[-1]
    return replace(
        _with_baseline(blank, chosen),
        direction=point.direction,
        score=point.score if point.recent is None else point.recent,
        interval=point.interval,
        change=point.change,
        threshold=point.threshold,
        days_needed=point.days_needed,
    )


def _precedence(series: Series) -> tuple[int, int, date]:
    point = series.points[-1]
    since = series.baseline.first_day if series.baseline else date.max
    return _URGENCY.index(point.direction), point.days_needed, since


def _with_baseline(trend: Trend, series: Series) -> Trend:
    trend = replace(trend, basis=series.basis, speech_kind=series.speech_kind)
    if series.baseline is None:
        return trend
    return replace(trend, baseline=series.baseline.score, baseline_since=series.baseline.first_day)


def _without_recent_days(blank: Trend, series: Sequence[Series], days: Days, today: date) -> Trend:
    if based := [each for each in series if each.baseline]:
        latest = max(based, key=lambda each: each.points[-1].day)
        return replace(_with_baseline(blank, latest), days_needed=FEWEST_RECENT_DAYS)
    needed = min((each.points[-1].days_needed for each in series), default=DAYS_TO_VERDICT)
    trend = replace(blank, days_needed=needed)
    # Too little speech for a day to count still shows a newcomer that it is being heard.
    for day, scores in reversed(days):
        if scores and (today - day).days <= STALE_DAYS:
            name = max(scores, key=lambda name: scores[name].speech_s)
            basis, kind = _SERIES[name]
            return replace(trend, score=scores[name].score, basis=basis, speech_kind=kind)
    return trend


def _judge(counted: list[tuple[date, Share]], since: date) -> tuple[Baseline | None, list[Point]]:
    points = {
        index: Point(
            day=day,
            score=share.score,
            speech_s=share.speech_s,
            days_needed=DAYS_TO_VERDICT - index - 1,
        )
        for index, (day, share) in enumerate(counted)
        if day >= since
    }
    if len(counted) < BASELINE_DAYS:
        return None, list(points.values())
    found = compare(
        np.array([day.toordinal() for day, _ in counted]),
        np.array([share.score for _, share in counted]),
        np.array([share.speech_s for _, share in counted]),
    )
    for index, point in points.items():
        if not math.isnan(recent := min(float(found.recent[index]), 100.0)):
            points[index] = replace(
                point,
                direction=_DIRECTIONS[int(found.direction[index])],
                recent=max(recent, 0.0),
                interval=_interval(recent, float(found.margin[index])),
                change=recent - found.baseline,
                threshold=float(found.threshold[index]),
                days_needed=0,
            )
        elif index >= BASELINE_DAYS:
            needed = FEWEST_RECENT_DAYS - int(found.recent_days[index])
            points[index] = replace(point, days_needed=needed)
    baseline = Baseline(
        score=min(found.baseline, 100.0),
        interval=_interval(found.baseline, found.baseline_margin),
        first_day=counted[0][0],
        last_day=counted[BASELINE_DAYS - 1][0],
    )
    return baseline, list(points.values())


def _interval(score: float, margin: float) -> Interval:
    return max(score - margin, 0.0), min(score + margin, 100.0)
