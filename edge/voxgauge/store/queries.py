"""What readers ask of the history. Each takes the connection that `snapshot` gives.

Dates are in the history's zone, and both ends of a range count.
"""

import sqlite3
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from heapq import merge
from itertools import islice
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

from msgspec import Struct

from voxgauge.errors import VoxgaugeError
from voxgauge.measures import Task
from voxgauge.messages import Summary
from voxgauge.store.database import snapshot
from voxgauge.store.days import decode_totals, midnight, stored_models
from voxgauge.store.device_values import device_value, zone
from voxgauge.store.origin import COUNTED
from voxgauge.store.rows import Row, select_rows
from voxgauge.store.totals import Totals
from voxgauge.system.time_zone import system_zone

SittingKind = Literal["session", "recording", "trial"]


class Day(Struct, frozen=True):
    """One task on one day, of speech that shares a baseline."""

    model_version: str
    microphone: str
    reset_time: float  # Of the reset that began its baseline, in Unix time, or 0.
    task: Task
    day: date
    totals: Totals


class Sitting(Struct, frozen=True, kw_only=True):
    """A session, a recording or a trial, as one version of one model rated it."""

    id: str
    kind: SittingKind
    name: str | None  # Its label, or its file's name.
    task: Task
    model: str
    model_version: str
    microphone: str
    start: datetime  # In the history's zone.
    timed: bool  # If not, only the date of `start` means anything.
    duration_s: float
    counted: bool
    not_counted: str | None  # Why it is in no trend.
    comparison: str | None  # The name that a trial was filed under.
    summaries: list[Summary]
    totals: Totals  # Of all of it, whether it is counted or not.


def history_zone(folder: Path) -> ZoneInfo:
    """The zone that the folder's history keeps, or the system's while there is none."""
    try:
        with snapshot(folder) as database:
            return zone(database)
    except VoxgaugeError:
        return system_zone()


def user_name(database: sqlite3.Connection) -> str | None:
    return device_value(database, "name") or None


def simulated(database: sqlite3.Connection) -> bool:
    return bool(device_value(database, "simulated"))


def models(database: sqlite3.Connection) -> list[str]:
    """The one to show by default comes first."""
    preferred = device_value(database, "trend_model")
    return sorted(stored_models(database, "days"), key=lambda model: model != preferred)


def resets(database: sqlite3.Connection) -> list[datetime]:
    """The times at which a new baseline began, oldest first."""
    times = database.execute("SELECT time FROM resets ORDER BY time")
    return [datetime.fromtimestamp(time, zone(database)) for (time,) in times]


def days(
    database: sqlite3.Connection, model: str, first: date | None = None, last: date | None = None
) -> Iterator[Day]:
    rows = database.execute(
        "SELECT model_version, microphone, reset_time, task, day, totals FROM days"
        " WHERE model = ? AND day BETWEEN ? AND ? ORDER BY day",
        (model, (first or date.min).isoformat(), (last or date.max).isoformat()),
    )
    for version, microphone, reset, task, day, totals in rows:
        yield Day(version, microphone, reset, task, date.fromisoformat(day), decode_totals(totals))


def sittings(
    database: sqlite3.Connection,
    model: str | None = None,
    first: date | None = None,
    last: date | None = None,
    limit: int | None = None,
    *,
    imported: bool = False,
    comparison: str | None = None,
) -> list[Sitting]:
    """Those that have a summary in the range, newest first. By default, of every model.

    With `imported`, only recordings. With `comparison`, only the trials filed under that name.
    """
    span = _span(database, first, last)
    names = [model] if model else stored_models(database)
    each_models = [_sittings(database, name, span, imported, comparison) for name in names]
    return list(islice(merge(*each_models, key=_start_time, reverse=True), limit))


def comparisons(database: sqlite3.Connection) -> dict[str, int]:
    """The number of trials under each name, the one that was added to last coming first."""
    query = "SELECT name, count(*) FROM comparisons GROUP BY name ORDER BY max(rowid) DESC"
    return dict(database.execute(query).fetchall())


def sittings_named(database: sqlite3.Connection, id_start: str) -> list[Sitting]:
    """Those whose id begins like this."""
    keys = database.execute(
        "SELECT DISTINCT sitting, model, model_version FROM summaries"
        " WHERE sitting >= ?1 AND sitting < ?1 || char(1114111)",
        (id_start,),
    )
    return [_sitting(database, zone(database), *key) for key in keys.fetchall()]


def counted_summaries(
    database: sqlite3.Connection,
    model: str | None = None,
    first: date | None = None,
    last: date | None = None,
) -> list[Summary]:
    """Of the sessions and recordings that count, oldest first, with their words and sounds."""
    found = [
        row.summary
        for name in ([model] if model else stored_models(database))
        for row in select_rows(
            database,
            "INDEXED BY sittings WHERE model = ? AND sitting IS NOT NULL"
            " AND start_time >= ? AND start_time < ?",
            *(name, *_span(database, first, last)),
        )
        if _counted(row)
    ]
    return sorted(found, key=lambda summary: summary.start)


def latest_summary(database: sqlite3.Connection, model: str) -> Summary | None:
    clauses = "INDEXED BY by_time WHERE model = ? ORDER BY start_time DESC LIMIT 1"
    return next((row.summary for row in select_rows(database, clauses, model)), None)


def latest_session(database: sqlite3.Connection) -> list[Summary]:
    """Each model's summary of the last session or trial that was not imported."""
    clauses = """WHERE sitting = (
        SELECT sitting FROM summaries INDEXED BY by_sitting
        WHERE sitting IS NOT NULL AND sitting NOT IN (SELECT id FROM recordings)
        ORDER BY +seq DESC LIMIT 1
    ) ORDER BY seq"""
    return [row.summary for row in select_rows(database, clauses)]


def _span(
    database: sqlite3.Connection, first: date | None, last: date | None
) -> tuple[float, float]:
    since = midnight(first, zone(database)) if first and first > date.min else float("-inf")
    if last is None or last == date.max:
        return since, float("inf")
    return since, midnight(last + timedelta(1), zone(database))


def _sittings(
    database: sqlite3.Connection,
    model: str,
    span: tuple[float, float],
    imported: bool,
    comparison: str | None,
) -> Iterator[Sitting]:
    keys = database.execute(
        "SELECT sitting, model, model_version FROM summaries INDEXED BY sittings"
        " WHERE model = ? AND sitting IS NOT NULL AND start_time >= ? AND start_time < ?"
        " AND (NOT ? OR sitting IN (SELECT id FROM recordings))"
        " AND (? IS NULL OR sitting IN (SELECT sitting FROM comparisons WHERE name = ?))"
        " ORDER BY start_time DESC",
        (model, *span, imported, comparison, comparison),
    )
    seen, own_zone = set(), zone(database)
    for key in keys:
        if key not in seen:
            seen.add(key)
            yield _sitting(database, own_zone, *key)


def _sitting(
    database: sqlite3.Connection, own_zone: ZoneInfo, id_: str, model: str, version: str
) -> Sitting:
    rows = select_rows(
        database,
        "INDEXED BY by_sitting WHERE sitting = ? AND model = ? AND model_version = ?"
        " ORDER BY start_time",
        *(id_, model, version),
    )
    summaries = [row.summary for row in rows]
    first = summaries[0]
    recording = database.execute("SELECT name FROM recordings WHERE id = ?", (id_,)).fetchone()
    filed = database.execute("SELECT name FROM comparisons WHERE sitting = ?", (id_,)).fetchone()
    why_nots = [_why_not_counted(row) for row in rows]
    counted = None in why_nots
    parts = [Totals.of_summary(each, "practice") for each in summaries]
    return Sitting(
        id=id_,
        kind="recording" if recording else "session" if first.hearing_loss is None else "trial",
        name=recording[0] if recording else first.label,
        task=first.task,
        model=model,
        model_version=version,
        microphone=rows[0].microphone,
        start=first.start.astimezone(own_zone),
        timed=rows[0].timed,
        duration_s=(summaries[-1].end - first.start).total_seconds(),
        counted=counted,
        not_counted=None if counted else why_nots[0],
        comparison=filed and filed[0],
        summaries=summaries,
        totals=parts[0] if len(parts) == 1 else Totals.sum(parts),
    )


def _counted(row: Row) -> bool:
    return row.basis in COUNTED and row.fresh > 0


def _why_not_counted(row: Row) -> str | None:
    if not _counted(row):
        return "overlap" if row.basis in COUNTED else row.basis
    return None if row.summary.reason == "exercise" else row.summary.reason


def _start_time(sitting: Sitting) -> float:
    return sitting.start.timestamp()
