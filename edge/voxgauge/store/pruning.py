"""Holds the file to its size cap. What it deletes stays in the daily totals and the trend."""

import logging
import sqlite3

from voxgauge.store.days import add_to_days
from voxgauge.store.device_values import device_value, set_device_value

log = logging.getLogger(__name__)

_BATCH = 200


def keep_to_limit(database: sqlite3.Connection, limit_mb: float, added: int) -> None:
    """A little at a time, so that a cap that was lowered does not hold up the writer."""
    for _ in range(1 + added // 50):
        if used_bytes(database) <= limit_mb * 1e6:
            return
        if seq := prune(database):
            if (earlier := device_value(database, "pruned_seq")) is None:
                log.warning(
                    "the history has reached %g MB: from now on its oldest summaries are kept"
                    " only as daily totals",
                    limit_mb,
                )
            set_device_value(database, "pruned_seq", max(seq, earlier or 0))


def used_bytes(database: sqlite3.Connection) -> int:
    """SQLite fills freed pages before it lets the file grow."""
    (used,) = database.execute(
        "SELECT (page_count - freelist_count) * page_size"
        " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    ).fetchone()
    return int(used)


def prune(database: sqlite3.Connection) -> int | None:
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
            add_to_days(database, [seq for (seq,) in rows], table="pruned_days")
            for table in ("outbox", "doubtful_times", "summaries"):
                database.executemany(f"DELETE FROM {table} WHERE seq = ?", rows)
            return int(rows[-1][0])
    return None
