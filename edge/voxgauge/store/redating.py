"""Gives records the right time once the clock that dated them has been put right."""

import sqlite3
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import msgspec

from voxgauge.messages import Summary
from voxgauge.store.days import recount_days
from voxgauge.system.clock import ClockSetting

# A smaller jump is not worth sending everything again.
SMALLEST_JUMP_S = 5.0
_BATCH = 500
_STALE = f"boot = :boot AND abs(booted_at - :booted_at) >= {SMALLEST_JUMP_S}"


def redate(database: sqlite3.Connection, zone: ZoneInfo, clock: ClockSetting) -> list[int]:
    """Move a batch of what this boot's unsynced clock dated, and return the summaries' `seq`."""
    setting = {"boot": clock.boot, "booted_at": clock.booted_at}
    _redate_resets(database, zone, setting)
    rows = database.execute(
        "SELECT seq, :booted_at - booted_at, message FROM doubtful_times JOIN summaries USING (seq)"
        f" WHERE {_STALE} ORDER BY doubtful_times.seq LIMIT {_BATCH}",
        setting,
    ).fetchall()
    days: set[date] = set()
    for seq, jump_s, message in rows:
        old, jump = msgspec.json.decode(message, type=Summary), timedelta(seconds=jump_s)
        new = msgspec.structs.replace(
            old, time=old.time + jump, start=old.start + jump, end=old.end + jump
        )
        database.execute(
            "UPDATE summaries SET start_time = ?, end_time = ?, message = ? WHERE seq = ?",
            (new.start.timestamp(), new.end.timestamp(), msgspec.json.encode(new), seq),
        )
        database.execute(
            "UPDATE doubtful_times SET booted_at = ? WHERE seq = ?", (clock.booted_at, seq)
        )
        days |= {each.start.astimezone(zone).date() for each in (old, new)}
    for day in days:
        recount_days(database, zone, day, day)
    if not rows:
        # NTP has confirmed these times, or they are of an earlier boot and beyond help.
        for settle in ("DELETE FROM doubtful_times", "UPDATE resets SET boot = NULL"):
            database.execute(
                f"{settle} WHERE boot IS NOT NULL AND (boot != ? OR ?)", (clock.boot, clock.synced)
            )
    return [row[0] for row in rows]


def _redate_resets(
    database: sqlite3.Connection, zone: ZoneInfo, setting: dict[str, object]
) -> None:
    (earliest,) = database.execute(
        f"SELECT min(min(time, time + :booted_at - booted_at)) FROM resets WHERE {_STALE}", setting
    ).fetchone()
    if earliest is not None:
        database.execute(
            "UPDATE OR REPLACE resets SET time = time + :booted_at - booted_at,"
            f" booted_at = :booted_at WHERE {_STALE}",
            setting,
        )
        recount_days(database, zone, datetime.fromtimestamp(earliest, zone).date())
