"""Reads a state folder's history. It never writes, and works while the monitor runs."""

import sqlite3
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import groupby, islice
from pathlib import Path
from typing import get_args
from zoneinfo import ZoneInfo

import msgspec

from voxgauge.messages import Basis, Summary, Trend
from voxgauge.results import Share
from voxgauge.store.database import device_value, snapshot
from voxgauge.store.days import decode_totals, midnight
from voxgauge.store.totals import Totals
from voxgauge.trends.records import About, Period, Sitting, Span
from voxgauge.trends.series import build_series, headline
from voxgauge.trends.sittings import Stored, build_sitting

_DAYS_OF_PERIOD = (
    "SELECT day, last_speech, totals FROM days WHERE model = ? AND model_version = ?"
    " AND microphone = ? AND reset_time = ? AND day <= ? ORDER BY day"
)


class _Scores(msgspec.Struct):
    """The one part of Totals that the trend needs."""

    scores: dict[str, Share] = {}


_decode_scores = msgspec.json.Decoder(_Scores).decode
_decode_summary = msgspec.json.Decoder(Summary).decode


class History:
    """Any thread or process may use it: each call opens the store, reads one moment and closes.

    Dates are in the user's zone, and both ends of a range count. `model` is by default the
    monitor's first. A missing or unreadable store raises VoxgaugeError.
    """

    def __init__(
        self, folder: str | Path, *, now: Callable[[], datetime] = lambda: datetime.now(UTC)
    ) -> None:
        self._folder, self._now = Path(folder), now

    def about(self) -> About:
        with snapshot(self._folder) as database:
            return About(
                time_zone=_zone(database).key,
                simulated=bool(device_value(database, "simulated")),
                models=_models(database),
            )

    def today(self) -> date:
        with snapshot(self._folder) as database:
            return self._today(database)

    def trend(
        self, model: str | None = None, version: str | None = None, microphone: str | None = None
    ) -> Trend:
        """Where things stand now. By default, for the version and microphone last heard."""
        with snapshot(self._folder) as database:
            model, today = _chosen(database, model), self._today(database)
            (reset,) = database.execute("SELECT coalesce(max(time), 0) FROM resets").fetchone()
            key = database.execute(
                "SELECT model, model_version, microphone, reset_time FROM days WHERE model = ?"
                " AND model_version = coalesce(?, model_version) AND reset_time = ?"
                " AND microphone = coalesce(?, microphone) ORDER BY last_speech DESC LIMIT 1",
                (model, version, reset, microphone),
            ).fetchone()
            # Speech dated further ahead than a fast pipe can run comes from a wrong clock.
            tomorrow = (today + timedelta(1)).isoformat()
            rows = database.execute(_DAYS_OF_PERIOD, (*key, tomorrow)).fetchall() if key else []
        days = [(date.fromisoformat(day), _decode_scores(data).scores) for day, _, data in rows]
        blank = self._blank_trend(model, [row[1] for row in rows])
        return headline(blank, build_series(days, since=date.max), days, today)

    def periods(
        self, first: date | None = None, last: date | None = None, *, model: str | None = None
    ) -> list[Period]:
        """Every period with speech in the range, the one last heard first.

        Baselines and verdicts also draw on the days before `first`, but never on any after `last`.
        """
        first, last = first or date.min, last or date.max
        with snapshot(self._folder) as database:
            keys = database.execute(
                "SELECT model, model_version, microphone, reset_time FROM days"
                " WHERE model = ? AND day BETWEEN ? AND ? GROUP BY 1, 2, 3, 4"
                " ORDER BY max(last_speech) DESC, reset_time DESC",
                (_chosen(database, model), first.isoformat(), last.isoformat()),
            ).fetchall()
            return [self._period(database, key, first, last) for key in keys]

    def sittings(
        self,
        first: date | None = None,
        last: date | None = None,
        *,
        model: str | None = None,
        limit: int | None = 100,
    ) -> list[Sitting]:
        """Sessions and recordings, newest first."""
        with snapshot(self._folder) as database:
            zone = _zone(database)
            since = midnight(first, zone) if first else float("-inf")
            bounded = last is not None and last < date.max
            until = midnight(last + timedelta(1), zone) if last and bounded else float("inf")
            return list(islice(_sittings(database, _chosen(database, model), since, until), limit))

    def _today(self, database: sqlite3.Connection) -> date:
        return self._now().astimezone(_zone(database)).date()

    def _blank_trend(self, model: str, speech_times: list[float | None]) -> Trend:
        latest = max(filter(None, speech_times), default=None)
        last_speech = datetime.fromtimestamp(latest, UTC) if latest else None
        return Trend(time=self._now(), model=model, last_speech=last_speech)

    def _period(
        self,
        database: sqlite3.Connection,
        key: tuple[str, str, str, float],
        first: date,
        last: date,
    ) -> Period:
        model, version, microphone, reset = key
        rows = database.execute(_DAYS_OF_PERIOD, (*key, last.isoformat()))
        days = [(date.fromisoformat(day), decode_totals(data)) for day, _, data in rows]
        scores = [(day, totals.scores) for day, totals in days]
        series = build_series(scores, since=first)
        shown = [(day, totals) for day, totals in days if day >= first]
        weeks = [
            (monday, Totals.sum(totals for _, totals in week))
            for monday, week in groupby(shown, lambda row: row[0] - timedelta(row[0].weekday()))
        ]
        blank = self._blank_trend(model, [totals.last_speech for _, totals in days])
        return Period(
            model=model,
            model_version=version,
            microphone=microphone,
            reset_at=datetime.fromtimestamp(reset, _zone(database)) if reset else None,
            trend=headline(blank, series, scores, days[-1][0]),
            series=[each for each in series if each.points[-1].day >= first],
            days=[_span(*row) for row in shown],
            weeks=[_span(*row) for row in weeks],
            total=_span(shown[0][0], Totals.sum(totals for _, totals in weeks)),
        )


def _zone(database: sqlite3.Connection) -> ZoneInfo:
    return ZoneInfo(device_value(database, "time_zone") or "UTC")


def _models(database: sqlite3.Connection) -> list[str]:
    stored = [row[0] for row in database.execute("SELECT DISTINCT model FROM days")]
    preferred = device_value(database, "trend_model")
    return sorted(stored, key=lambda model: model != preferred)


def _chosen(database: sqlite3.Connection, model: str | None) -> str:
    return model or next(iter(_models(database)), device_value(database, "trend_model") or "")


def _span(start: date, totals: Totals) -> Span:
    return Span(
        start=start,
        speech_s=sum(share.speech_s for share in totals.scores.values()),
        scores=totals.scores,
        left_out_s=totals.left_out_s,
        measures=totals.measures(),
        sessions=totals.sessions,
    )


def _sittings(
    database: sqlite3.Connection, model: str, since: float, until: float
) -> Iterator[Sitting]:
    zone = _zone(database)
    rows = database.execute(
        "SELECT start_time, sitting, model_version, microphone, basis, fresh, message"
        " FROM summaries INDEXED BY sittings WHERE model = ? AND sitting IS NOT NULL"
        " AND start_time >= ? AND start_time < ? ORDER BY start_time DESC",
        (model, since, until),
    )
    # Recordings that overlap take turns in time, so a whole day is gathered before it is split.
    for _, day in groupby(rows, lambda row: datetime.fromtimestamp(row[0], zone).date()):
        parts: dict[tuple[str, str], list[Stored]] = {}
        for _, sitting, version, microphone, basis, fresh, message in day:
            counted = basis in get_args(Basis) and fresh > 0
            stored = Stored(_decode_summary(message), microphone, counted)
            parts.setdefault((sitting, version), []).append(stored)
        found = [build_sitting(each[::-1], zone) for each in parts.values()]
        yield from sorted(found, key=lambda each: each.start.timestamp(), reverse=True)
