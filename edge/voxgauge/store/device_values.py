"""The `device` table, which holds single values such as the id and the time zone."""

import sqlite3
from typing import Any
from zoneinfo import ZoneInfo


def device_value(database: sqlite3.Connection, key: str) -> Any:
    row = database.execute("SELECT value FROM device WHERE key = ?", (key,)).fetchone()
    return row and row[0]


def set_device_value(database: sqlite3.Connection, key: str, value: object) -> None:
    """None deletes it."""
    if value is None:
        database.execute("DELETE FROM device WHERE key = ?", (key,))
    else:
        database.execute("REPLACE INTO device VALUES (?, ?)", (key, value))


def zone(database: sqlite3.Connection) -> ZoneInfo:
    """The zone in which the history's days begin."""
    return ZoneInfo(device_value(database, "time_zone") or "UTC")
