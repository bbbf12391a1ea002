"""Picks the one series that speaks for the latest speech, and fills in the trend from it."""

from collections.abc import Sequence
from datetime import date
from typing import cast

from msgspec.structs import replace

from voxgauge.messages.trend import Direction, MeasureTrend, Movement, Trend
from voxgauge.trends.comparison import VISIT_GAP_DAYS
from voxgauge.trends.records import Series
from voxgauge.trends.verdicts import DAYS_TO_VERDICT

# A series speaks for this long after other speech has followed it. A decline in one exercise must
# not vanish on a day that has only another.
_LEADS_DAYS, _DECLINE_LEADS_DAYS = 2, 7
_URGENCY = ("declining", "speech_left_out", "unconfirmed", "improving", "stable")


def headline(blank: Trend, series: Sequence[Series], today: date) -> Trend:
    trend = replace(blank, measures=[_measure(each, today) for each in series if each.measure])
    if not (chosen := _leading([each for each in series if not each.measure])):
        return replace(trend, days_needed=DAYS_TO_VERDICT, doubt="too_few_days")
    point, standing, baseline = chosen.points[-1], chosen.standing.on(today), chosen.baseline
    trend = replace(
        trend,
        direction=cast("Direction", standing.direction),
        doubt=standing.doubt,
        task=chosen.task,
        basis=chosen.basis,
        speech_kind=chosen.speech_kind,
        baseline=baseline.score if baseline else None,
        baseline_since=baseline.first_day if baseline else None,
        days_needed=_days_needed(chosen, today),
        recent_since=standing.recent_since,
        recent_until=point.day,
        recent_days=standing.recent_days,
        since_first=standing.since_first,
        since_last=standing.since_last,
        per_month=standing.per_month,
    )
    if standing.direction == "insufficient_data" and today > standing.lapses_after:
        return trend
    return replace(
        trend,
        score=point.score if point.recent is None else point.recent,
        interval=point.interval,
        change=point.change,
        change_interval=standing.change_interval,
        threshold=point.threshold,
    )


def _leading(series: Sequence[Series]) -> Series | None:
    """Of the series heard last, the most urgent, and then the longest-standing."""
    latest = max((each.points[-1].day for each in series), default=date.min)

    def speaks(each: Series) -> bool:
        grace = _DECLINE_LEADS_DAYS if each.standing.direction == "declining" else _LEADS_DAYS
        return (latest - each.points[-1].day).days <= grace

    return min(filter(speaks, series), key=_precedence, default=None)


def _days_needed(series: Series, today: date) -> int:
    """Counted days until there can be a direction. After a gap, one visit is enough."""
    point = series.points[-1]
    if series.standing.on(today).direction != "insufficient_data":
        return 0
    return 1 if (today - point.day).days >= VISIT_GAP_DAYS else max(point.days_needed, 1)


def _precedence(series: Series) -> tuple[int, int, date, float]:
    point, state = series.points[-1], series.standing.doubt or series.standing.direction
    urgency = _URGENCY.index(state) if state in _URGENCY else len(_URGENCY)
    since = series.baseline.first_day if series.baseline else date.max
    return urgency, point.days_needed, since, -point.speech_s


def _measure(series: Series, today: date) -> MeasureTrend:
    point, standing = series.points[-1], series.standing.on(today)
    return MeasureTrend(
        task=series.task,
        basis=series.basis,
        measure=str(series.measure),
        direction=cast("Movement", standing.direction),
        doubt=standing.doubt,
        recent=point.score if point.recent is None else point.recent,
        baseline=series.baseline.score if series.baseline else None,
        change=point.change,
        threshold=point.threshold,
    )
