"""Decides whether speech in an unfamiliar voice counts.

On one day alone it is most likely a misfiled recording, or a visitor. On two days in a row it is
most likely the user, whose voice has changed, and that is what the trend is there to show.
"""

import sqlite3
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from voxgauge.messages import Summary
from voxgauge.store.days import midnight
from voxgauge.store.origin import UNFAMILIAR
from voxgauge.store.rows import Row, select_rows

# Exercises have no words to know a voice by, so a day of them lies between nothing.
_SPOKEN = (
    "INDEXED BY by_time WHERE model = ? AND model_version = ? AND basis IN ('practice', ?)"
    " AND json_extract(CAST(message AS TEXT), '$.speech_s') > 0"
)


def confirm(database: sqlite3.Connection, summary: Summary, zone: ZoneInfo) -> list[datetime]:
    """Count the unfamiliar speech of this day and those beside it, if there is some on two.

    Returns the starts of the summaries that now count.
    """
    rater = summary.model, summary.model_version, UNFAMILIAR

    def unfamiliar_on(day: date) -> list[Row]:
        clauses = f"{_SPOKEN} AND start_time >= ? AND start_time < ?"
        rows = select_rows(database, clauses, *rater, *_bounds(day, zone))
        return [row for row in rows if row.summary.unfamiliar_voice]

    day = summary.start.astimezone(zone).date()
    start, end = _bounds(day, zone)
    nearest = [
        *select_rows(
            database,
            f"{_SPOKEN} AND start_time < ? ORDER BY start_time DESC LIMIT 1",
            *rater,
            start,
        ),
        *select_rows(
            database, f"{_SPOKEN} AND start_time >= ? ORDER BY start_time LIMIT 1", *rater, end
        ),
    ]
    days = [row.summary.start.astimezone(zone).date() for row in nearest]
    if not (beside := [row for each in days for row in unfamiliar_on(each)]):
        return []
    waiting = [row.summary for row in beside + unfamiliar_on(day) if row.basis == UNFAMILIAR]
    update = "UPDATE summaries SET basis = 'practice' WHERE seq = ?"
    database.executemany(update, [(each.seq,) for each in waiting])
    return [each.start for each in waiting]


def _bounds(day: date, zone: ZoneInfo) -> tuple[float, float]:
    return midnight(day, zone), midnight(day + timedelta(1), zone)
