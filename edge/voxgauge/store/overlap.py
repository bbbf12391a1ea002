"""Finds speech that arrives twice, such as a recording and a trimmed copy of it."""

import sqlite3

from voxgauge.messages import LONGEST_SESSION_S, Summary

_ROUNDING_S = 0.001


def fresh_part(database: sqlite3.Connection, summary: Summary) -> float:
    """The part of a summary's time, from 0 to 1, that no other counted summary covers."""
    start, end = summary.start.timestamp(), summary.end.timestamp()
    others = database.execute(
        "SELECT start_time, end_time FROM summaries INDEXED BY by_time"
        " WHERE model = ? AND start_time BETWEEN ? AND ? AND end_time > ?"
        " AND model_version = ? AND id != ? AND dated AND fresh > 0"
        " AND basis IN ('practice', 'everyday') ORDER BY start_time",
        (summary.model, start - LONGEST_SESSION_S, end, start, summary.model_version, summary.id),
    )
    covered_s, reached = 0.0, start
    for other_start, other_end in others:
        covered_s += max(min(other_end, end) - max(other_start, reached), 0)
        reached = max(reached, other_end)
    if covered_s < _ROUNDING_S:
        return 1.0
    fresh_s = end - start - covered_s
    return fresh_s / (end - start) if fresh_s > _ROUNDING_S else 0.0
