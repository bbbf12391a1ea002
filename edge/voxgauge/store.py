"""The device's record: every summary, the outbox, and what must survive a restart."""

import secrets
import sqlite3
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from voxgauge.errors import VoxgaugeError
from voxgauge.messages import Summary

STORE_FILE = "voxgauge.sqlite3"
# Older summaries leave the outbox but stay in the store, where `resend` finds them.
OUTBOX_LIMIT = 500_000

# Script n takes the format from n to n + 1. Append, and never edit.
_MIGRATIONS = (
    """
    CREATE TABLE summaries (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        model TEXT NOT NULL,
        model_version TEXT NOT NULL,
        source TEXT NOT NULL,
        practice INTEGER NOT NULL,
        start_time REAL NOT NULL,
        end_time REAL NOT NULL,
        speech_s REAL NOT NULL,
        score REAL,
        message BLOB NOT NULL
    );
    CREATE INDEX by_time ON summaries (model, model_version, practice, start_time);
    CREATE TABLE outbox (seq INTEGER PRIMARY KEY REFERENCES summaries ON DELETE CASCADE);
    CREATE TABLE device (key TEXT PRIMARY KEY, value NOT NULL);
    """,
)


class Day(msgspec.Struct, frozen=True):
    """The scored speech of one local calendar day."""

    score: float
    speech_s: float
    last_speech: datetime


class Store:
    """Each write is one transaction that is on disk when it returns. Use it from one thread."""

    def __init__(self, folder: Path, *, outbox_limit: int = OUTBOX_LIMIT) -> None:
        path = folder / STORE_FILE
        self._outbox_limit = outbox_limit
        try:
            path.touch(0o600)
            self._db = sqlite3.connect(path)
            (found,) = self._db.execute("PRAGMA user_version").fetchone()
            if found > len(_MIGRATIONS):
                raise VoxgaugeError(f"{path}: has format {found}, from a newer voxgauge; upgrade")
            self._db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON"
            )
            for number, script in enumerate(_MIGRATIONS[found:], found + 1):
                self._db.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT")
            if self._get("id") is None:
                self._set("id", f"vg-{secrets.token_hex(6)}")
        except (OSError, sqlite3.Error) as error:
            raise VoxgaugeError(f"{path}: cannot be opened ({error})") from error

    def close(self) -> None:
        self._db.close()

    @property
    def default_device_id(self) -> str:
        return str(self._get("id"))

    @property
    def muted(self) -> bool:
        return bool(self._get("muted"))

    @muted.setter
    def muted(self, muted: bool) -> None:
        self._set("muted", muted)

    def add(self, summaries: Iterable[Summary], *, source: str, recorded: bool) -> None:
        """Store summaries and queue them. One that is already here keeps its `seq`.

        Sessions and `recorded` audio count as practice: speech that was meant to be rated.
        """
        with self._db:
            for summary in summaries:
                seq = self._keep(summary, source, recorded or summary.kind == "session")
                self._db.execute("INSERT OR IGNORE INTO outbox VALUES (?)", (seq,))
                self._db.execute("DELETE FROM outbox WHERE seq <= ?", (seq - self._outbox_limit,))

    def outbox(self, limit: int) -> list[Summary]:
        """The oldest summaries that no broker has acknowledged."""
        rows = self._db.execute(
            "SELECT seq, message FROM outbox JOIN summaries USING (seq)"
            " ORDER BY outbox.seq ASC LIMIT ?",
            (limit,),
        )
        return [
            msgspec.structs.replace(msgspec.json.decode(message, type=Summary), seq=seq)
            for seq, message in rows
        ]

    def outbox_depth(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM outbox").fetchone()[0])

    def acknowledge(self, seqs: Iterable[int]) -> None:
        with self._db:
            self._db.executemany("DELETE FROM outbox WHERE seq = ?", [(seq,) for seq in seqs])

    def requeue(self, from_seq: int) -> None:
        with self._db:
            self._db.execute(
                "INSERT OR IGNORE INTO outbox SELECT seq FROM summaries WHERE seq >= ?"
                " ORDER BY seq LIMIT ?",
                (from_seq, self._outbox_limit),
            )

    def days(
        self, model: str, version: str, *, practice: bool, since: datetime | None = None
    ) -> list[Day]:
        """Oldest first."""
        rows = self._db.execute(
            "SELECT sum(score * speech_s) / sum(speech_s), sum(speech_s), max(end_time)"
            " FROM summaries WHERE model = ? AND model_version = ? AND practice = ?"
            " AND start_time >= ? AND score IS NOT NULL"
            " GROUP BY date(start_time, 'unixepoch', 'localtime') ORDER BY 3",
            (model, version, practice, since.timestamp() if since else 0),
        )
        return [Day(score, speech, datetime.fromtimestamp(end, UTC)) for score, speech, end in rows]

    def _keep(self, summary: Summary, source: str, practice: bool) -> int:
        start, end = summary.start.timestamp(), summary.end.timestamp()
        seq, stored_s = self._db.execute(
            "SELECT max(seq), end_time - start_time FROM summaries WHERE id = ?", (summary.id,)
        ).fetchone()
        # A longer one with the same id completes an import that was interrupted.
        if seq is None or end - start > stored_s + 0.001:
            (seq,) = self._db.execute(
                "REPLACE INTO summaries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING seq",
                (
                    *(seq, summary.id, summary.model, summary.model_version, source, practice),
                    *(start, end, summary.speech_s, summary.score, msgspec.json.encode(summary)),
                ),
            ).fetchone()
        return int(seq)

    def _get(self, key: str) -> object:
        row = self._db.execute("SELECT value FROM device WHERE key = ?", (key,)).fetchone()
        return row and row[0]

    def _set(self, key: str, value: object) -> None:
        with self._db:
            self._db.execute("REPLACE INTO device VALUES (?, ?)", (key, value))
