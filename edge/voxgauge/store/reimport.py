"""What importing a recording again changes in the history."""

import sqlite3

from msgspec.structs import replace

from voxgauge.messages import Summary
from voxgauge.store.origin import Origin

_ROUNDING = 0.001


def revision(stored: Summary, again: Summary, *, moved: bool) -> Summary | None:
    """What should replace a summary with the same id. `moved` means another microphone's name."""
    longer_s = ((again.end - again.start) - (stored.end - stored.start)).total_seconds()
    if longer_s > _ROUNDING:  # The first import was interrupted.
        return again
    # Enrolling changes which speech is scored.
    judged_anew = (
        again.speaker != stored.speaker or abs(again.speech_s - stored.speech_s) > _ROUNDING
    )
    if longer_s > -_ROUNDING and (moved or judged_anew):
        return replace(again, time=stored.time, start=stored.start, end=stored.end)
    return None


def set_aside_undated(
    database: sqlite3.Connection, summary: Summary, origin: Origin
) -> list[float]:
    """Stop counting a file on the day of its import, now that it has a date. Gives those times."""
    if origin.undated_recording is None:
        return []
    rows = database.execute(
        "UPDATE summaries SET fresh = 0 WHERE model = ? AND sitting = ? AND sitting IS NOT NULL"
        " AND fresh > 0 RETURNING start_time",
        (summary.model, origin.undated_recording),
    )
    return [start for (start,) in rows]
