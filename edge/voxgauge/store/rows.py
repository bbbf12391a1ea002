"""Changes to stored summaries. Each gets a new revision and is queued, so that others follow."""

import sqlite3
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import msgspec
from msgspec.structs import fields, replace

from voxgauge.messages import Removal, Summary, rounded
from voxgauge.store.days import decode_summary
from voxgauge.store.device_values import device_value, set_device_value

_SELECT_ROWS = "SELECT seq, message, microphone, basis, sitting, dated, fresh FROM summaries"
_REQUIRED = {field.name for field in fields(Summary) if field.default is not None}
decode_removal = msgspec.json.Decoder(Removal).decode


class Row(NamedTuple):
    """A summary, and what only the store knows about it."""

    summary: Summary
    microphone: str
    basis: str
    sitting: str | None  # The id of its session or recording.
    timed: bool
    fresh: float = 1.0  # The part of its time that no other summary counted.


def encode_record(record: object) -> bytes:
    """Rounded as it is published. Unrounded, a mean of scores can be a hair over 100."""
    plain = msgspec.to_builtins(record)
    if isinstance(record, Summary):  # Most of its fields are of other tasks, and would double it.
        plain = {key: item for key, item in plain.items() if item is not None or key in _REQUIRED}
    return msgspec.json.encode(rounded(plain))


def select_rows(database: sqlite3.Connection, clauses: str, *values: object) -> list[Row]:
    return [_row_of(*columns) for columns in database.execute(f"{_SELECT_ROWS} {clauses}", values)]


def _row_of(
    seq: int, message: bytes, microphone: str, basis: str, sitting: str, timed: int, fresh: float
) -> Row:
    summary = replace(decode_summary(message), seq=seq)
    return Row(summary, microphone, basis, sitting, bool(timed), fresh)


def insert(database: sqlite3.Connection, row: Row) -> Row:
    """A summary that had been removed takes its old `seq` again."""
    query = "DELETE FROM removals WHERE id = ? RETURNING message"
    if found := database.execute(query, (row.summary.id,)).fetchall():
        removal = decode_removal(found[0][0])
        back = replace(row.summary, seq=removal.seq, revision=removal.revision)
        return revise(database, row._replace(summary=back))
    row = row._replace(summary=replace(row.summary, seq=0, revision=0))
    return row._replace(summary=replace(row.summary, seq=_write(database, row)))


def revise(database: sqlite3.Connection, row: Row) -> Row:
    """Its summary has the `seq` and `revision` of the one that it replaces."""
    row = row._replace(summary=replace(row.summary, revision=row.summary.revision + 1))
    _write(database, row)
    _announce(database, row.summary)
    return row


def delete(database: sqlite3.Connection, summaries: Iterable[Summary]) -> None:
    for summary in summaries:
        removal = Removal(
            time=datetime.now(UTC),
            id=summary.id,
            seq=summary.seq,
            revision=summary.revision + 1,
            model=summary.model,
        )
        for table in ("summaries", "doubtful_times"):
            database.execute(f"DELETE FROM {table} WHERE seq = ?", (summary.seq,))
        database.execute(
            "REPLACE INTO removals VALUES (?, ?, ?)",
            (removal.seq, removal.id, encode_record(removal)),
        )
        _announce(database, removal)


def shifted(summary: Summary, seconds: float) -> Summary:
    by = timedelta(seconds=seconds)
    return replace(summary, time=summary.time + by, start=summary.start + by, end=summary.end + by)


def queue(database: sqlite3.Connection, message: Summary | Removal) -> None:
    database.execute("REPLACE INTO outbox VALUES (?, ?)", (message.seq, message.revision))


def _announce(database: sqlite3.Connection, message: Summary | Removal) -> None:
    """A revision leaves no gap in `seq` if a broker loses it, so `health` carries their count."""
    queue(database, message)
    set_device_value(database, "revisions", (device_value(database, "revisions") or 0) + 1)
    first_seq = device_value(database, "first_revised_seq") or message.seq
    set_device_value(database, "first_revised_seq", min(first_seq, message.seq))


def _write(database: sqlite3.Connection, row: Row) -> int:
    summary = row.summary
    ((seq,),) = database.execute(
        "REPLACE INTO summaries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING seq",
        (
            *(summary.seq or None, summary.id, summary.model, summary.model_version),
            *(row.microphone, row.basis, row.sitting, row.timed, row.fresh),
            *(summary.start.timestamp(), summary.end.timestamp(), encode_record(summary)),
        ),
    )
    return int(seq)
