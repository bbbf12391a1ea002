"""Compares recent days of practice with the first ones. Days are the unit, as windows overlap."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from statistics import fmean, variance

from msgspec.structs import replace

from voxgauge.messages import Direction, Trend
from voxgauge.models.spec import ModelSpec
from voxgauge.store import Day, Store

DAYS_COMPARED = 5
LEAST_SPEECH_S = 30.0  # For a day to count.
STALE = timedelta(days=14)
# Student's t for two groups of five days: 95% for the interval, and 99.9% for a change, because
# the question is asked again every day.
_T_INTERVAL = 2.306
_T_CHANGE = 5.041
_SMALLEST_CHANGE = 3.0


def current_trend(store: Store, spec: ModelSpec, now: datetime) -> Trend:
    trend = Trend(time=now, model=spec.name)
    practice = store.days(spec.name, spec.version, practice=True)
    if practice and now - practice[-1].last_speech <= STALE:
        return _compare(replace(trend, basis="practice"), practice)
    # An open microphone hears anyone, so it gives a recent score and never a direction.
    if overheard := store.days(spec.name, spec.version, practice=False, since=now - STALE):
        return _latest(replace(trend, basis="open_microphone"), overheard[-1])
    return replace(trend, last_speech=practice[-1].last_speech if practice else None)


def _latest(trend: Trend, day: Day) -> Trend:
    return replace(trend, score=day.score, last_speech=day.last_speech)


def _compare(trend: Trend, days: Sequence[Day]) -> Trend:
    trend = _latest(trend, days[-1])
    full = [day for day in days if day.speech_s >= LEAST_SPEECH_S]
    if len(full) < DAYS_COMPARED:
        return trend
    first = [day.score for day in full[:DAYS_COMPARED]]
    trend = replace(trend, baseline=fmean(first))
    if len(full) < 2 * DAYS_COMPARED or trend.time - full[-1].last_speech > STALE:
        return trend
    recent = [day.score for day in full[-DAYS_COMPARED:]]
    score, change = fmean(recent), fmean(recent) - fmean(first)
    change_error = math.sqrt((variance(first) + variance(recent)) / DAYS_COMPARED)
    margin = _T_INTERVAL * change_error / math.sqrt(2)
    direction: Direction = "stable"
    if abs(change) > max(_T_CHANGE * change_error, _SMALLEST_CHANGE):
        direction = "improving" if change > 0 else "declining"
    interval = (max(score - margin, 0), min(score + margin, 100))
    return replace(trend, score=score, interval=interval, change=change, direction=direction)
