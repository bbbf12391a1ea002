"""Gives records the right time once the clock that dated them has been put right."""

import sqlite3
from collections.abc import Collection
from datetime import UTC, datetime

from voxgauge.store import rows
from voxgauge.store.days import recount_days_of, recount_days_since
from voxgauge.system.clock import ClockSetting

# A smaller jump is not worth sending everything again.
SMALLEST_JUMP_S = 5.0
# Nothing can have been dated by voxgauge before it existed.
_FIRST_POSSIBLE = datetime(2026, 1, 1, tzinfo=UTC).timestamp()
_BATCH = 500
_SETTINGS = f"""
    SELECT booted_at, min(coalesce(first_booted_at, booted_at)), min(time), min(seq) FROM (
        SELECT boot, booted_at, first_booted_at, start_time AS time, seq
        FROM doubtful_times JOIN summaries USING (seq)
        UNION ALL SELECT boot, booted_at, first_booted_at, time, NULL FROM resets
    ) WHERE boot = ? AND abs(booted_at - ?) >= {SMALLEST_JUMP_S} GROUP BY booted_at
"""
_NOTE_MOVE = "first_booted_at = coalesce(first_booted_at, booted_at), booted_at = :new"


def redate(
    database: sqlite3.Connection, clock: ClockSetting, witnessed: Collection[float]
) -> list[int]:
    """Move a batch of what this boot's unsynced clock dated, and return the summaries' `seq`.

    `witnessed` holds the `booted_at` of each setting that the clock has had in this run.
    """
    settings = database.execute(_SETTINGS, (clock.boot, clock.booted_at)).fetchall()
    for booted_at, first_booted_at, time, seq in settings:
        jump_s = clock.booted_at - booted_at
        # Without NTP's word, the new setting may be the wrong one. A clock with no battery is
        # behind, so a jump back only undoes an earlier move. A jump ahead is believed if this run
        # saw it happen, or if the old time cannot have been right.
        if clock.synced:
            believed = True
        elif jump_s < 0:
            undoes = clock.booted_at > first_booted_at - SMALLEST_JUMP_S
            believed = undoes and _possible(database, time + jump_s, None)
        else:
            believed = booted_at in witnessed or not _possible(database, time, seq)
        setting = {"boot": clock.boot, "old": booted_at, "new": clock.booted_at}
        if believed:
            _move_resets(database, setting, min(time, time + jump_s))
            if seqs := _move_summaries(database, setting, jump_s):
                return seqs
    # NTP has confirmed these times, or they are of an earlier boot and beyond help.
    for settle in ("DELETE FROM doubtful_times", "UPDATE resets SET boot = NULL"):
        database.execute(
            f"{settle} WHERE boot IS NOT NULL AND (boot != ? OR ?)", (clock.boot, clock.synced)
        )
    return []


def _possible(database: sqlite3.Connection, time: float, seq: int | None) -> bool:
    """A summary cannot be older than voxgauge, or than the summary stored before it."""
    query = "SELECT start_time FROM summaries WHERE seq < ? ORDER BY seq DESC LIMIT 1"
    (before,) = database.execute(query, (seq,)).fetchone() or (0,)
    return time >= max(_FIRST_POSSIBLE, before - SMALLEST_JUMP_S)


def _move_resets(database: sqlite3.Connection, setting: dict[str, object], earliest: float) -> None:
    moved = database.execute(
        f"UPDATE OR REPLACE resets SET time = time + :new - :old, {_NOTE_MOVE}"
        " WHERE boot = :boot AND booted_at = :old",
        setting,
    )
    if moved.rowcount:
        recount_days_since(database, earliest)


def _move_summaries(
    database: sqlite3.Connection, setting: dict[str, object], jump_s: float
) -> list[int]:
    batch = rows.select_rows(
        database,
        "JOIN doubtful_times USING (seq) WHERE boot = ? AND booted_at = ?"
        f" ORDER BY doubtful_times.seq LIMIT {_BATCH}",
        *(setting["boot"], setting["old"]),
    )
    starts = []
    for row in batch:
        summary = rows.shifted(row.summary, jump_s)
        rows.revise(database, row._replace(summary=summary))
        query = f"UPDATE doubtful_times SET {_NOTE_MOVE} WHERE seq = :seq"
        database.execute(query, setting | {"seq": summary.seq})
        starts += [row.summary.start, summary.start]
        # An undated recording follows its first summary.
        database.execute(
            "UPDATE recordings SET began = began + :jump, added_at = added_at + :jump"
            " WHERE id = :id AND :seq = (SELECT min(seq) FROM summaries WHERE sitting = :id)",
            {"jump": jump_s, "id": row.sitting, "seq": summary.seq},
        )
    recount_days_of(database, starts)
    return [row.summary.seq for row in batch]
