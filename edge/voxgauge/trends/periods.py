"""Gathers the days that share a model version, a microphone and a reset into a period."""

from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from typing import get_args
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from voxgauge.measures import MEASURES, Task
from voxgauge.messages import Trend
from voxgauge.results import Reason
from voxgauge.store.origin import OTHER_VOICES
from voxgauge.store.queries import Day
from voxgauge.store.totals import Totals
from voxgauge.trends.headline import headline
from voxgauge.trends.records import Period, Series, Span
from voxgauge.trends.series import SeriesBuilder

_UNMEASURED: dict[str, float | None] = dict.fromkeys(MEASURES)
_OWN_REASONS = frozenset(get_args(Reason)) - frozenset(OTHER_VOICES)


class PeriodBuilder:
    """Takes its days in order. Those before `since` shape the verdicts, and are not shown."""

    def __init__(self, version: str, microphone: str, reset_time: float, since: date) -> None:
        self.version, self.microphone, self.reset_time = version, microphone, reset_time
        self.shown: list[Day] = []
        self._since, self._builder = since, SeriesBuilder()
        self._last_heard, self._last_speech = date.min, 0.0

    def add(self, day: Day) -> None:
        self._builder.add(day.day, day.task, day.totals)
        if day.totals.last_speech or day.totals.measured:
            self._last_heard = day.day
            self._last_speech = max(self._last_speech, day.totals.last_speech or 0)
        if day.day >= self._since:
            self.shown.append(day)

    @property
    def recency(self) -> tuple[date, float, float, int, str]:
        """Recordings that were imported again under a newer model belong to the newer one."""
        return self._last_heard, self.reset_time, self._last_speech, len(self.version), self.version

    def trend(self, blank: Trend, today: date) -> Trend:
        heard = datetime.fromtimestamp(self._last_speech, UTC) if self._last_speech else None
        own = replace(blank, microphone=self.microphone, model_version=self.version)
        return headline(replace(own, last_speech=heard), self._series, today)

    def period(self, blank: Trend, zone: ZoneInfo, weeks: int | None) -> Period:
        """With every week, or the last so many."""
        days = [_span(each.day, each.task, each.totals) for each in self.shown]
        current = [each for each in self._series if each.points[-1].day >= self._since]
        return Period(
            model=blank.model,
            model_version=self.version,
            microphone=self.microphone,
            reset_at=datetime.fromtimestamp(self.reset_time, zone) if self.reset_time else None,
            trend=self.trend(blank, self.shown[-1].day),
            series=[each for each in current if not each.measure],
            measures=[each for each in current if each.measure],
            days=days,
            weeks=self._weeks(weeks),
            total=self._total(days),
        )

    @cached_property
    def _series(self) -> list[Series]:
        return self._builder.series(self._since)

    def _weeks(self, most: int | None) -> list[Span]:
        mondays: set[date] = set()
        weeks: defaultdict[tuple[date, Task], list[Totals]] = defaultdict(list)
        for each in reversed(self.shown):
            mondays.add(monday := each.day - timedelta(each.day.weekday()))
            if most is not None and len(mondays) > most:
                break
            weeks[monday, each.task].append(each.totals)
        return [_span(*key, Totals.sum(weeks[key])) for key in sorted(weeks)]

    def _total(self, days: list[Span]) -> Span:
        left_out_s: defaultdict[str, float] = defaultdict(float)
        for day in days:
            for reason, seconds in day.left_out_s.items():
                left_out_s[reason] += seconds
        speech = Totals.sum(each.totals for each in self.shown if each.task == "speech")
        return replace(
            _span(days[0].start, "speech", speech),
            speech_s=sum(day.speech_s for day in days),
            exercise_s=sum(day.exercise_s for day in days),
            left_out_s=dict(left_out_s),
            sessions=sum(day.sessions for day in days),
        )


def _span(start: date, task: Task, totals: Totals) -> Span:
    speech_s = sum([share.speech_s for share in totals.scores.values()], 0.0)
    declined_s = sum([s for reason, s in totals.left_out_s.items() if reason in _OWN_REASONS])
    if len(totals.measured) == 1:  # Nothing to pool, which matters over years of days.
        (parts,) = totals.measured.values()
        measures = _UNMEASURED | {name: part[0] for name, part in parts.items()}
    else:
        measures = totals.measures()
    exercise_s = sum(totals.heard_s.values()) - speech_s - declined_s
    return Span(
        start=start,
        task=task,
        speech_s=speech_s,
        exercise_s=exercise_s if exercise_s > 0.01 else 0.0,  # Stored figures are rounded.
        scores=totals.scores,
        left_out_s=totals.left_out_s,
        measures=measures,
        sessions=totals.sessions,
    )
