"""Keeps the `days` table equal to the sum of the summaries, so that reading history is quick."""

import sqlite3
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import msgspec

from voxgauge.messages import Summary
from voxgauge.store.totals import Totals

_KEY = "model = ? AND model_version = ? AND microphone = ? AND reset_time = ? AND day = ?"
_decode_summary = msgspec.json.Decoder(Summary).decode
decode_totals = msgspec.json.Decoder(Totals).decode


def midnight(day: date, zone: ZoneInfo) -> float:
    return datetime.combine(day, time(), zone).timestamp()


def add_to_days(
    database: sqlite3.Connection, zone: ZoneInfo, seqs: Iterable[int], *, table: str = "days"
) -> None:
    """A summary belongs wholly to the day, and the baseline, in which it starts."""
    resets = [0.0, *(row[0] for row in database.execute("SELECT time FROM resets ORDER BY 1"))]
    days: defaultdict[tuple[object, ...], Totals] = defaultdict(Totals)
    for seq in seqs:
        microphone, basis, fresh, message = database.execute(
            "SELECT microphone, basis, fresh, message FROM summaries WHERE seq = ?", (seq,)
        ).fetchone()
        summary = _decode_summary(message)
        reset = resets[max(bisect_right(resets, summary.start.timestamp()) - 1, 0)]
        day = summary.start.astimezone(zone).date().isoformat()
        key: tuple[object, ...] = summary.model, summary.model_version, microphone, reset, day
        days[key].add(Totals.of_summary(summary, basis, fresh))
    for key, totals in days.items():
        if row := database.execute(f"SELECT totals FROM {table} WHERE {_KEY}", key).fetchone():
            totals.add(decode_totals(row[0]))
        database.execute(
            f"REPLACE INTO {table} VALUES (?, ?, ?, ?, ?, ?, ?)",
            (*key, totals.last_speech, msgspec.json.encode(totals)),
        )


def recount_days(
    database: sqlite3.Connection,
    zone: ZoneInfo,
    first: date = date(1900, 1, 1),
    last: date = date(9000, 1, 1),
) -> None:
    """Add the summaries of these days up afresh."""
    models, days = _models(database), (first.isoformat(), last.isoformat())
    database.execute("DELETE FROM days WHERE day BETWEEN ? AND ?", days)
    database.execute("INSERT INTO days SELECT * FROM pruned_days WHERE day BETWEEN ? AND ?", days)
    span = midnight(first, zone), midnight(last + timedelta(days=1), zone)
    query = "SELECT seq FROM summaries WHERE model = ? AND start_time >= ? AND start_time < ?"
    seqs = (seq for model in models for (seq,) in database.execute(query, (model, *span)))
    add_to_days(database, zone, seqs)


def _models(database: sqlite3.Connection) -> list[str]:
    """One look into the index for each, where DISTINCT would read all of it."""
    models, query = [""], "SELECT min(model) FROM summaries WHERE model > ?"
    while model := database.execute(query, models[-1:]).fetchone()[0]:
        models.append(model)
    return models[1:]
