"""The file's format, and the two ways to open it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from voxgauge.errors import VoxgaugeError

STORE_FILE = "voxgauge.sqlite3"
# Opening the store takes disk space. While it is closed, this file holds that much for it.
_SPARE_FILE = f"{STORE_FILE}-spare"
_SPARE_BYTES = 128 << 10
_LOG_BYTES = 8 << 20  # What the write-ahead log shrinks to after a large transaction.

_DAY = """
    model TEXT NOT NULL,
    model_version TEXT NOT NULL,
    microphone TEXT NOT NULL,
    reset_time REAL NOT NULL,   -- The latest reset of the baseline before it, or 0.
    day TEXT NOT NULL,
    last_speech REAL,
    totals BLOB NOT NULL,
    PRIMARY KEY (model, model_version, microphone, reset_time, day)
"""
# Script n takes the format from n to n + 1. Append, and never edit.
_MIGRATIONS = (
    f"""
    CREATE TABLE summaries (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        model TEXT NOT NULL,
        model_version TEXT NOT NULL,
        microphone TEXT NOT NULL,
        basis TEXT NOT NULL,    -- Its trend, or why it has none.
        sitting TEXT,           -- Its session or recording.
        dated INTEGER NOT NULL,
        fresh REAL NOT NULL,    -- The part of its time that no earlier summary counted.
        start_time REAL NOT NULL,
        end_time REAL NOT NULL,
        message BLOB NOT NULL
    );
    CREATE INDEX by_time ON summaries (model, start_time, end_time);
    CREATE INDEX sittings ON summaries (model, start_time) WHERE sitting IS NOT NULL;
    -- Rows are wide, so a range of seq is a hundred times less to read from an index.
    CREATE INDEX seqs ON summaries (seq);
    CREATE INDEX everyday_seqs ON summaries (seq) WHERE sitting IS NULL;
    CREATE TABLE days ({_DAY});
    CREATE TABLE pruned_days ({_DAY});  -- The part of `days` whose summaries are gone.
    -- `boot` and `booted_at` are the setting of an unsynced clock that gave a time.
    CREATE TABLE doubtful_times (seq INTEGER PRIMARY KEY, boot TEXT, booted_at REAL);
    CREATE TABLE resets (time REAL PRIMARY KEY, boot TEXT, booted_at REAL);
    CREATE TABLE drafts (id TEXT PRIMARY KEY, draft BLOB NOT NULL);
    CREATE TABLE outbox (seq INTEGER PRIMARY KEY);
    CREATE TABLE device (key TEXT PRIMARY KEY, value NOT NULL);
    """,
)


def open_for_writing(path: Path) -> sqlite3.Connection:
    path.with_name(_SPARE_FILE).unlink(missing_ok=True)
    path.touch(0o600)
    database = sqlite3.connect(path)
    found = _format(database, path)
    database.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
        f" PRAGMA journal_size_limit = {_LOG_BYTES}"
    )
    for number, script in enumerate(_MIGRATIONS[found:], found + 1):
        database.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT")
    return database


def close_after_writing(database: sqlite3.Connection, path: Path) -> None:
    database.close()
    with suppress(OSError):  # On a full disk it takes what closing has just freed.
        spare = path.with_name(_SPARE_FILE)
        spare.touch(0o600)
        spare.write_bytes(os.urandom(_SPARE_BYTES))  # Zeros may be compressed away.


@contextmanager
def snapshot(folder: Path) -> Iterator[sqlite3.Connection]:
    """A read-only view of one moment, which neither waits for the monitor nor holds it up."""
    path = (folder / STORE_FILE).absolute()
    try:
        path.stat()
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            database.execute("BEGIN")
            if _format(database, path) < len(_MIGRATIONS):
                raise VoxgaugeError(f"{path}: has an older format; start voxgauge run once")
            yield database
    except FileNotFoundError as error:
        raise VoxgaugeError(f"{folder}: holds no history; is it the right --state-dir?") from error
    except (OSError, sqlite3.Error) as error:
        raise VoxgaugeError(f"{path}: cannot be read ({error})") from error


def device_value(database: sqlite3.Connection, key: str) -> Any:
    row = database.execute("SELECT value FROM device WHERE key = ?", (key,)).fetchone()
    return row and row[0]


def _format(database: sqlite3.Connection, path: Path) -> int:
    (found,) = database.execute("PRAGMA user_version").fetchone()
    if found > len(_MIGRATIONS):
        raise VoxgaugeError(f"{path}: has format {found}, from a newer voxgauge; upgrade")
    return int(found)
