"""The `recordings` table, which has one row for each piece of imported audio."""

import hashlib
import sqlite3
from typing import Literal, NamedTuple

from voxgauge.store.origin import Origin

_ID_DIGITS = 12


class StoredRecording(NamedTuple):
    id: str
    audio: str
    samples: str | None
    name: str | None
    began: float | None  # In Unix time.
    stated: Literal["time", "day", "nothing"]  # How much of `began` the user gave.
    added_at: float | None  # When it was given this date.


def recording_id(audio: str) -> str:
    return hashlib.sha256(audio.encode()).hexdigest()[:_ID_DIGITS]


def find_copies(database: sqlite3.Connection, origin: Origin) -> list[StoredRecording]:
    """The latest first. Only format 1 could hold the same audio more than once."""
    rows = database.execute(
        "SELECT * FROM recordings WHERE audio = ? OR samples = ?"
        " ORDER BY stated = 'nothing', began = ? DESC, began DESC",
        (origin.recording, origin.samples, origin.began and origin.began.timestamp()),
    )
    return [StoredRecording(*row) for row in rows]


def save_recording(database: sqlite3.Connection, recording: StoredRecording) -> None:
    database.execute("REPLACE INTO recordings VALUES (?, ?, ?, ?, ?, ?, ?)", recording)
