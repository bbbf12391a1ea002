"""Converts what a file of format 1 holds. Its summaries stay as they are, as free speech."""

import sqlite3
from datetime import datetime

import msgspec

from voxgauge.measures import Part
from voxgauge.results import Share
from voxgauge.store.days import DayKey, merge_day, recount_days
from voxgauge.store.recordings import recording_id
from voxgauge.store.totals import Totals


class _Totals1(msgspec.Struct):
    scores: dict[str, Share] = {}
    left_out_s: dict[str, float] = {}
    measure_sums: dict[str, float] = {}
    measured_s: dict[str, float] = {}
    longest_vowel_s: float = 0.0
    sessions: int = 0
    last_speech: float | None = None


def convert_format_1(database: sqlite3.Connection) -> None:
    for row in database.execute("SELECT * FROM pruned_days_1"):
        model, version, microphone, reset_time, day, _, totals = row
        key = DayKey(model, version, microphone, reset_time, "speech", day)
        old = msgspec.json.decode(totals, type=_Totals1)
        merge_day(database, "pruned_days", key, _converted(old))
    database.execute("DROP TABLE pruned_days_1")
    list_recordings_of_format_1(database)
    recount_days(database)


def list_recordings_of_format_1(database: sqlite3.Connection) -> None:
    """Their `sitting` was "<digest>/<stated time or None>", or "pipe/<stated time or uuid>"."""
    rows = database.execute(
        "SELECT sitting, min(start_time), max(dated) FROM summaries"
        " WHERE sitting IS NOT NULL AND instr(sitting, '/') GROUP BY sitting"
    ).fetchall()
    for sitting, first_start, timed in rows:
        source, _, stated_time = sitting.partition("/")
        try:
            began, stated = datetime.fromisoformat(stated_time).timestamp(), "day"
        except ValueError:
            began, stated = first_start, "nothing"
        id_, audio = recording_id(sitting), sitting if source == "pipe" else source
        database.execute(
            "REPLACE INTO recordings VALUES (?, ?, NULL, NULL, ?, ?, NULL)",
            (id_, audio, began, "time" if timed else stated),
        )
        database.execute("UPDATE summaries SET sitting = ? WHERE sitting = ?", (id_, sitting))


def _converted(old: _Totals1) -> Totals:
    """Its measures were not kept by basis, so they go to the one with the most speech."""
    largest = max(old.scores, key=lambda name: old.scores[name].speech_s, default="everyday")
    basis = largest.partition("/")[0]
    heard_s = max(old.measured_s.values(), default=0.0)
    parts = {
        name: Part(old.measure_sums.get(name, 0) / seconds, seconds)
        for name, seconds in old.measured_s.items()
    }
    if old.longest_vowel_s:
        parts["longest_vowel_s"] = Part(old.longest_vowel_s, heard_s or old.longest_vowel_s)
    return Totals(
        scores=old.scores,
        left_out_s=old.left_out_s,
        measured={basis: parts},
        heard_s={basis: heard_s},
        sessions=old.sessions,
        last_speech=old.last_speech,
    )
