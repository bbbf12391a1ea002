"""Holds the file to its size cap. What it deletes stays in the daily totals and the trend."""

import sqlite3
from zoneinfo import ZoneInfo

from voxgauge.store.days import add_to_days

_BATCH = 200


def used_bytes(database: sqlite3.Connection) -> int:
    """SQLite fills freed pages before it lets the file grow."""
    (used,) = database.execute(
        "SELECT (page_count - freelist_count) * page_size"
        " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    ).fetchone()
    return int(used)


def prune(database: sqlite3.Connection, zone: ZoneInfo) -> int | None:
    """Delete a batch from the older half, and return its last `seq`.

    Sessions and recordings are listed one by one in reports, so everyday minutes go first.
    """
    newest = database.execute(
        "SELECT seq FROM summaries INDEXED BY seqs ORDER BY seq"
        " LIMIT 1 OFFSET (SELECT count(*) FROM summaries) / 2"
    ).fetchone()
    for candidates in ("INDEXED BY everyday_seqs WHERE sitting IS NULL AND", "WHERE"):
        query = f"SELECT seq FROM summaries {candidates} seq < ? ORDER BY seq LIMIT {_BATCH}"
        if rows := database.execute(query, newest or (0,)).fetchall():
            add_to_days(database, zone, [seq for (seq,) in rows], table="pruned_days")
            for table in ("outbox", "doubtful_times", "summaries"):
                database.executemany(f"DELETE FROM {table} WHERE seq = ?", rows)
            return int(rows[-1][0])
    return None
