"""Keeps the `days` table equal to the sum of the summaries, so that reading history is quick."""

import sqlite3
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from itertools import islice
from typing import NamedTuple
from zoneinfo import ZoneInfo

import msgspec

from voxgauge.messages import Summary
from voxgauge.store.device_values import zone as stored_zone
from voxgauge.store.totals import Totals

_KEY = (
    "model = ? AND model_version = ? AND microphone = ? AND reset_time = ? AND task = ? AND day = ?"
)
_SUMMARY = (
    "SELECT microphone, basis, fresh, message, iif(dated, NULL, added_at)"
    " FROM summaries LEFT JOIN recordings ON recordings.id = sitting WHERE seq = ?"
)
_SUMMARIES_IN_MEMORY = 1000
_EARLIEST, _LATEST = date(1900, 1, 1), date(2999, 1, 1)
decode_summary = msgspec.json.Decoder(Summary).decode
decode_totals = msgspec.json.Decoder(Totals).decode


class DayKey(NamedTuple):
    model: str
    model_version: str
    microphone: str
    reset_time: float  # Of the latest reset of the baseline before it, or 0.
    task: str
    day: str


def midnight(day: date, zone: ZoneInfo) -> float:
    return datetime.combine(day, time(), zone).timestamp()


def add_to_days(database: sqlite3.Connection, seqs: Iterable[int], *, table: str = "days") -> None:
    """A summary belongs wholly to the day, and the baseline, in which it starts.

    A recording with no time of day joins the baseline that its day had when it was imported.
    """
    zone, resets, seqs = stored_zone(database), _reset_times(database), iter(seqs)
    while batch := list(islice(seqs, _SUMMARIES_IN_MEMORY)):
        days: defaultdict[DayKey, list[Totals]] = defaultdict(list)
        for seq in batch:
            microphone, basis, fresh, message, added_at = database.execute(
                _SUMMARY, (seq,)
            ).fetchone()
            summary = decode_summary(message)
            day, moment = summary.start.astimezone(zone).date(), summary.start.timestamp()
            if added_at:
                moment = max(moment, min(added_at, midnight(day + timedelta(1), zone) - 1))
            period = summary.model, summary.model_version, microphone, _reset_before(resets, moment)
            key = DayKey(*period, summary.task, day.isoformat())
            days[key].append(Totals.of_summary(summary, basis, fresh))
        for key, parts in days.items():
            merge_day(database, table, key, *parts)


def merge_day(database: sqlite3.Connection, table: str, key: DayKey, *parts: Totals) -> None:
    rows = database.execute(f"SELECT totals FROM {table} WHERE {_KEY}", key)
    totals = Totals.sum([*parts, *(decode_totals(stored) for (stored,) in rows)])
    database.execute(
        f"REPLACE INTO {table} VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (*key, totals.last_speech, msgspec.json.encode(totals)),
    )


def recount_days(
    database: sqlite3.Connection, first: date = _EARLIEST, last: date = _LATEST
) -> None:
    """Add the summaries of these days up afresh."""
    zone, resets = stored_zone(database), _reset_times(database)
    days = first.isoformat(), last.isoformat()
    database.execute("DELETE FROM days WHERE day BETWEEN ? AND ?", days)
    for row in database.execute("SELECT * FROM pruned_days WHERE day BETWEEN ? AND ?", days):
        key = DayKey(*row[:-2])
        # Resets may have been added or undone since these summaries were deleted.
        moment = max(key.reset_time, midnight(date.fromisoformat(key.day), zone))
        key = key._replace(reset_time=_reset_before(resets, moment))
        merge_day(database, "days", key, decode_totals(row[-1]))
    span = midnight(first, zone), midnight(last + timedelta(days=1), zone)
    query = "SELECT seq FROM summaries WHERE model = ? AND start_time >= ? AND start_time < ?"
    for model in stored_models(database):
        add_to_days(database, (seq for (seq,) in database.execute(query, (model, *span))))


def recount_days_of(database: sqlite3.Connection, times: Iterable[datetime]) -> None:
    zone = stored_zone(database)
    for day in {each.astimezone(zone).date() for each in times}:
        recount_days(database, day, day)


def recount_days_since(database: sqlite3.Connection, unix_time: float) -> None:
    recount_days(database, datetime.fromtimestamp(unix_time, stored_zone(database)).date())


def rename_microphone(database: sqlite3.Connection, old: str, new: str) -> None:
    if (
        old == new
        or not database.execute("SELECT 1 FROM days WHERE microphone = ?", (old,)).fetchone()
    ):
        return
    database.execute("UPDATE summaries SET microphone = ? WHERE microphone = ?", (new, old))
    for table in ("days", "pruned_days"):
        query = f"DELETE FROM {table} WHERE microphone = ? RETURNING *"
        for row in database.execute(query, (old,)).fetchall():
            key = DayKey(*row[:-2])._replace(microphone=new)
            merge_day(database, table, key, decode_totals(row[-1]))


def stored_models(database: sqlite3.Connection, table: str = "summaries") -> list[str]:
    """Takes one look into the index for each model, where DISTINCT would read all of it."""
    models, query = [""], f"SELECT min(model) FROM {table} WHERE model > ?"
    while model := database.execute(query, models[-1:]).fetchone()[0]:
        models.append(model)
    return models[1:]


def _reset_times(database: sqlite3.Connection) -> list[float]:
    return [0.0, *(row[0] for row in database.execute("SELECT time FROM resets ORDER BY 1"))]


def _reset_before(resets: list[float], moment: float) -> float:
    return resets[max(bisect_right(resets, moment) - 1, 0)]
