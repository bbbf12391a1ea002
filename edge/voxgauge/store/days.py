"""Keeps the `days` table equal to the sum of the summaries, so that reading history is quick."""

import sqlite3
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import msgspec

from voxgauge.messages import Summary
from voxgauge.store.totals import Totals

_KEY = "model = ? AND model_version = ? AND microphone = ? AND reset_time = ? AND day = ?"
_decode_summary = msgspec.json.Decoder(Summary).decode
decode_totals = msgspec.json.Decoder(Totals).decode


def midnight(day: date, zone: ZoneInfo) -> float:
    return datetime.combine(day, time(), zone).timestamp()


def add_to_days(database: sqlite3.Connection, zone: ZoneInfo, seqs: Iterable[int]) -> None:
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
        if row := database.execute(f"SELECT totals FROM days WHERE {_KEY}", key).fetchone():
            totals.add(decode_totals(row[0]))
        database.execute(
            "REPLACE INTO days VALUES (?, ?, ?, ?, ?, ?, ?)",
            (*key, totals.last_speech, msgspec.json.encode(totals)),
        )


def recount_days(database: sqlite3.Connection, zone: ZoneInfo, since: datetime | None) -> None:
    """Add the summaries up afresh, from the day of `since` on."""
    first = since.astimezone(zone).date() if since else date(1900, 1, 1)
    models = [row[0] for row in database.execute("SELECT DISTINCT model FROM days")]
    database.execute("DELETE FROM days WHERE day >= ?", (first.isoformat(),))
    add_to_days(database, zone, _seqs(database, models, midnight(first, zone)))


def _seqs(database: sqlite3.Connection, models: list[str], since: float) -> Iterator[int]:
    for model in models:
        query = "SELECT seq FROM summaries WHERE model = ? AND start_time >= ?"
        yield from (row[0] for row in database.execute(query, (model, since)))
