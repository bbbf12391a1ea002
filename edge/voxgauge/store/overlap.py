"""Finds speech that arrives twice, such as a recording and a trimmed copy of it."""

import sqlite3
from collections.abc import Iterable
from datetime import datetime

from voxgauge.messages import LONGEST_SESSION_S, Summary
from voxgauge.store.origin import COUNTED
from voxgauge.store.revisions import ROUNDING_S
from voxgauge.store.rows import Row, select_rows


def fresh_part(database: sqlite3.Connection, summary: Summary) -> float:
    """The part of a summary's time, from 0 to 1, that no counted summary of its task covers."""
    start, end = summary.start.timestamp(), summary.end.timestamp()
    covered_s, reached = 0.0, start
    for other, _, basis, _, _, fresh in _overlapping(database, summary):
        if fresh and basis in COUNTED and other.task == summary.task:
            other_start, other_end = other.start.timestamp(), other.end.timestamp()
            covered_s += max(min(other_end, end) - max(other_start, reached), 0)
            reached = max(reached, other_end)
    if covered_s < ROUNDING_S:
        return 1.0
    fresh_s = end - start - covered_s
    return fresh_s / (end - start) if fresh_s > ROUNDING_S else 0.0


def uncover(database: sqlite3.Connection, gone: Iterable[Summary]) -> list[datetime]:
    """Count the speech that these had covered, and return the starts of its summaries."""
    covered = {
        row.summary.seq: row.summary
        for summary in gone
        for row in _overlapping(database, summary)
        if row.fresh < 1
    }
    update = "UPDATE summaries SET fresh = ? WHERE seq = ?"
    database.executemany(update, [(0, seq) for seq in covered])
    for seq, summary in sorted(covered.items()):
        database.execute(update, (fresh_part(database, summary), seq))
    return [summary.start for summary in covered.values()]


def _overlapping(database: sqlite3.Connection, summary: Summary) -> list[Row]:
    start, end = summary.start.timestamp(), summary.end.timestamp()
    return select_rows(
        database,
        "INDEXED BY by_time WHERE model = ? AND start_time BETWEEN ? AND ? AND end_time > ?"
        " AND model_version = ? AND id != ? AND dated ORDER BY start_time",
        *(summary.model, start - LONGEST_SESSION_S, end, start, summary.model_version, summary.id),
    )
