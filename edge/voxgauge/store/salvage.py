"""Sets a damaged store aside, and puts a new one with whatever can be saved in its place."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from voxgauge.store.database import damage_note, migrate, transaction
from voxgauge.store.days import recount_days
from voxgauge.store.device_values import device_value, set_device_value
from voxgauge.store.format_1 import list_recordings_of_format_1
from voxgauge.store.pages import leaf_rows
from voxgauge.store.schema import FORMAT

# These are copied by SQL, as far as it gets. The rest are read from the pages.
_COPIED = "pruned_days resets doubtful_times drafts recordings removals comparisons"
_DEVICE_KEYS: tuple[str, ...] = (
    "id",
    "muted",
    "time_zone",
    "name",
    "trend_model",
    "simulated",
    "pruned_seq",
)
_DEVICE_KEYS += ("connection", "models", "revisions", "first_revised_seq")
_SUMMARY_COLUMNS, _RECORDING_COLUMNS = 12, 7


def replace_damaged(path: Path) -> str:
    """Close every connection first. Returns a sentence that says what became of the history."""
    fresh = path.with_name(f"{path.name}-rebuilt")
    fresh.unlink(missing_ok=True)
    fresh.touch(0o600)
    try:
        with closing(sqlite3.connect(fresh)) as new, transaction(new):
            saved, lost = _rebuild(path, new)
        aside = f"{path.name}-damaged-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
        for suffix in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                path.with_name(path.name + suffix).replace(path.with_name(aside + suffix))
        fresh.replace(path)
        damage_note(path).unlink(missing_ok=True)
    finally:
        fresh.unlink(missing_ok=True)
    return (
        f"the history was damaged, and is set aside as {aside};"
        f" summaries saved: {saved}, known to be lost: {lost}"
    )


def remains(path: Path) -> tuple[dict[str, Any], int, int]:
    """The device's values, the last `seq` and the number of summaries, of any store at all."""
    with suppress(sqlite3.Error), closing(_open_old(path)) as old:
        count = old.execute("SELECT count(*) FROM summaries").fetchone()[0]
        return dict(old.execute("SELECT * FROM device").fetchall()), _last_seq(old), count
    values, last_seq, count = {}, 0, 0
    with suppress(OSError):
        for rowid, row in leaf_rows(path):
            if len(row) == 2 and row[0] in (*_DEVICE_KEYS, "summaries"):
                values[row[0]] = row[1]
            elif len(row) == _SUMMARY_COLUMNS:
                last_seq, count = max(last_seq, rowid), count + 1
    return values, max(last_seq, values.pop("summaries", 0)), count


def set_last_seq(database: sqlite3.Connection, seq: int) -> None:
    """So that no `seq` is given out twice."""
    database.execute("DELETE FROM sqlite_sequence WHERE name = 'summaries'")
    database.execute("INSERT INTO sqlite_sequence VALUES ('summaries', ?)", (seq,))


def _rebuild(path: Path, new: sqlite3.Connection) -> tuple[int, int]:
    # Closing the old file moves its write-ahead log into it, so its pages are read afterwards.
    with closing(_open_old(path)) as old:
        (found,) = next(_readable(old, "PRAGMA user_version"), (FORMAT,))
        found = found if 0 < found < FORMAT else FORMAT
        migrate(new, 0, found)
        for table in _COPIED.split():
            for row in _readable(old, f"SELECT * FROM {table}"):
                _insert(new, table, row)
        try:
            unsent = old.execute("SELECT seq FROM outbox").fetchall()
        except sqlite3.Error:
            unsent = None
    values, last_seq, _ = remains(path)
    for key, value in values.items():
        set_device_value(new, key, value)
    for rowid, row in leaf_rows(path):
        if len(row) == _SUMMARY_COLUMNS:
            _insert(new, "summaries", [rowid, *row[1:]])
        elif len(row) == _RECORDING_COLUMNS and found > 1 and not isinstance(row[-1], bytes):
            _insert(new, "recordings", row)
    migrate(new, found, FORMAT)
    new.execute("DELETE FROM summaries WHERE seq IN (SELECT seq FROM removals)")
    list_recordings_of_format_1(new)
    listed = "SELECT sitting FROM summaries WHERE sitting IS NOT NULL"
    new.execute(f"DELETE FROM recordings WHERE id NOT IN ({listed})")
    recount_days(new)
    query = "SELECT seq FROM summaries UNION SELECT seq FROM removals"
    held = {seq for (seq,) in new.execute(query)}
    last_seq = max(last_seq, *held, 0)
    set_last_seq(new, last_seq)
    to_send = held if unsent is None else held & {seq for (seq,) in unsent}
    new.executemany("INSERT INTO outbox (seq) VALUES (?)", zip(to_send))
    first_seq = (device_value(new, "pruned_seq") or 0) + 1
    lost = [seq for seq in range(first_seq, last_seq + 1) if seq not in held]
    if lost:  # Otherwise a collector would ask for them for ever.
        set_device_value(new, "pruned_seq", lost[-1])
    return new.execute("SELECT count(*) FROM summaries").fetchone()[0], len(lost)


def _open_old(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True)


def _last_seq(database: sqlite3.Connection) -> int:
    query = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'summaries'"
    return int(database.execute(query).fetchone()[0])


def _readable(database: sqlite3.Connection, query: str) -> Iterator[Any]:
    with suppress(sqlite3.Error):
        yield from database.execute(query)


def _insert(database: sqlite3.Connection, table: str, row: list[Any]) -> None:
    """Unless it is spoilt. Every blob holds JSON."""
    with suppress(msgspec.DecodeError, UnicodeError, sqlite3.IntegrityError):
        for blob in (column for column in row if isinstance(column, bytes)):
            msgspec.json.decode(blob)
        database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
