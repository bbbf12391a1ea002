"""Writes the record. Only the process that has claimed the state folder may."""

import logging
import secrets
import sqlite3
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec

from voxgauge.errors import VoxgaugeError
from voxgauge.messages import Summary, rounded
from voxgauge.store.database import STORE_FILE, close_after_writing, device_value, open_for_writing
from voxgauge.store.days import add_to_days, recount_days
from voxgauge.store.origin import Origin, basis_of
from voxgauge.store.overlap import fresh_part
from voxgauge.store.pruning import prune, used_bytes
from voxgauge.store.redating import redate
from voxgauge.store.reimport import revision, set_aside_undated
from voxgauge.system.clock import ClockSetting

log = logging.getLogger(__name__)

# Older summaries leave the outbox but stay in the store, where `resend` finds them.
OUTBOX_LIMIT = 500_000
LIMIT_MB = 1000
_TABLES = ("outbox", "summaries", "drafts", "doubtful_times", "days", "pruned_days", "resets")


def _encode(record: object) -> bytes:
    """Rounded as it is published. Unrounded, a mean of scores can be a hair over 100."""
    return msgspec.json.encode(rounded(msgspec.to_builtins(record)))


class Store:
    """Each write is one transaction that is on disk when it returns. Use it from one thread.

    `zone` says where days begin. Without it the store keeps the one it has, at first UTC.
    """

    def __init__(
        self,
        folder: Path,
        *,
        zone: ZoneInfo | None = None,
        outbox_limit: int = OUTBOX_LIMIT,
        limit_mb: float = LIMIT_MB,
    ) -> None:
        path = folder / STORE_FILE
        self.folder, self._outbox_limit = folder, outbox_limit
        self._limit_mb = limit_mb
        try:
            self._db = open_for_writing(path)
            self.zone = zone or ZoneInfo(self._get("time_zone") or "UTC")
            with self._db:
                if self._get("id") is None:
                    self._put("id", f"vg-{secrets.token_hex(6)}")
                if self._get("time_zone") != self.zone.key:
                    self._put("time_zone", self.zone.key)
                    recount_days(self._db, self.zone)
        except (OSError, sqlite3.Error) as error:
            raise VoxgaugeError(f"{path}: cannot be opened ({error})") from error

    def close(self) -> None:
        close_after_writing(self._db, self.folder / STORE_FILE)

    @property
    def default_device_id(self) -> str:
        return str(self._get("id"))

    @property
    def muted(self) -> bool:
        return bool(self._get("muted"))

    @muted.setter
    def muted(self, muted: bool) -> None:
        with self._db:
            self._put("muted", muted)

    def note_trend_model(self, model: str) -> None:
        """Tell readers which model's history to show unless they ask for another."""
        if self._get("trend_model") != model:
            with self._db:
                self._put("trend_model", model)

    def mark_simulated(self) -> None:
        """Label everything here as made up. A store that holds summaries refuses."""
        if self._db.execute("SELECT 1 FROM summaries").fetchone():
            raise VoxgaugeError(f"{self.folder}: holds a history already; simulate in a new folder")
        with self._db:
            self._put("simulated", True)

    def add(self, summaries: Iterable[Summary], origin: Origin, *, queue: bool = True) -> None:
        """Store summaries, and queue them for the broker. One already here keeps its `seq`."""
        added, changed_at = [], []
        with self._db:
            for summary in summaries:
                seq, microphone, message = self._db.execute(
                    "SELECT max(seq), microphone, message FROM summaries WHERE id = ?",
                    (summary.id,),
                ).fetchone()
                if seq is None:
                    seq = self._write(None, summary, origin)
                    added.append(seq)
                    changed_at += set_aside_undated(self._db, summary, origin)
                else:
                    stored = msgspec.json.decode(message, type=Summary)
                    if newer := revision(stored, summary, moved=microphone != origin.microphone):
                        changed_at += [newer.start.timestamp(), stored.start.timestamp()]
                        self._write(seq, newer, origin)
                self._db.execute("DELETE FROM drafts WHERE id = ?", (summary.id,))
                if queue:
                    self._db.execute("INSERT OR IGNORE INTO outbox VALUES (?)", (seq,))
                    oldest = seq - self._outbox_limit
                    self._db.execute("DELETE FROM outbox WHERE seq <= ?", (oldest,))
            add_to_days(self._db, self.zone, added)
            if changed_at:
                first = datetime.fromtimestamp(min(changed_at), self.zone).date()
                recount_days(self._db, self.zone, first)
            self._keep_to_limit(len(added))

    def save_drafts(self, drafts: Iterable[tuple[Summary, Origin]]) -> None:
        """Unfinished summaries. Each stays out of the history until `add` gets its id."""
        with self._db:
            rows = [(draft[0].id, _encode(draft)) for draft in drafts]
            self._db.executemany("REPLACE INTO drafts VALUES (?, ?)", rows)

    def drafts(self) -> list[tuple[Summary, Origin]]:
        rows = self._db.execute("SELECT draft FROM drafts ORDER BY rowid")
        return [msgspec.json.decode(draft, type=tuple[Summary, Origin]) for (draft,) in rows]

    def redate(self, clock: ClockSetting) -> list[int]:
        """Correct a batch of times after a jump, and queue those summaries again.

        Returns their `seq`. Call it until there are none.
        """
        with self._db:
            seqs = redate(self._db, self.zone, clock)
            self._db.executemany("INSERT OR IGNORE INTO outbox VALUES (?)", zip(seqs))
        return seqs

    def reset_baseline(self, time: datetime, doubtful_clock: ClockSetting | None = None) -> None:
        """Speech from `time` on is compared with a new baseline. The earlier ones stay."""
        clock = (doubtful_clock.boot, doubtful_clock.booted_at) if doubtful_clock else (None, None)
        with self._db:
            self._db.execute("REPLACE INTO resets VALUES (?, ?, ?)", (time.timestamp(), *clock))
            recount_days(self._db, self.zone, time.astimezone(self.zone).date())

    def erase(self) -> int:
        """Destroy every summary and return their number. The id, mute and `seq` are kept."""
        self._db.execute("PRAGMA secure_delete = ON")
        with self._db:
            (count,) = self._db.execute("SELECT count(*) FROM summaries").fetchone()
            for table in _TABLES:
                self._db.execute(f"DELETE FROM {table}")
            self._db.execute("DELETE FROM device WHERE key = 'simulated'")
        # Pages freed earlier, and the log, still hold old rows.
        self._db.execute("VACUUM")
        busy, _, _ = self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if busy:
            raise VoxgaugeError(f"{self.folder}: another program is reading; close it and retry")
        return int(count)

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

    def seq_range(self) -> tuple[int, int]:
        """The newest unbroken run of `seq` that can be resent. With none, first is past last."""
        first, last = self._db.execute(
            "SELECT (SELECT min(seq) FROM summaries), coalesce(max(seq), 0)"
            " FROM sqlite_sequence WHERE name = 'summaries'"
        ).fetchone()
        return max(first or last + 1, int(self._get("pruned_seq") or 0) + 1), last

    def acknowledge(self, seqs: Iterable[int]) -> None:
        with self._db:
            self._db.executemany("DELETE FROM outbox WHERE seq = ?", [(seq,) for seq in seqs])

    def requeue(self, from_seq: int) -> None:
        with self._db:
            self._db.execute(
                "INSERT OR IGNORE INTO outbox SELECT seq FROM summaries INDEXED BY seqs"
                " WHERE seq >= ? ORDER BY seq LIMIT ?",
                (from_seq, self._outbox_limit),
            )

    def _write(self, seq: int | None, summary: Summary, origin: Origin) -> int:
        recorded = origin.recording is not None
        fresh = fresh_part(self._db, summary) if recorded and origin.timed else 1.0
        if fresh < 1:
            log.warning(
                "%s: %.0f%% of this time is in the history already, and is not counted again",
                *(f"{summary.start.astimezone(self.zone):%Y-%m-%d %H:%M:%S}", 100 * (1 - fresh)),
            )
        (written,) = self._db.execute(
            "REPLACE INTO summaries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING seq",
            (
                *(seq, summary.id, summary.model, summary.model_version, origin.microphone),
                *(basis_of(summary, recorded=recorded), summary.session or origin.recording),
                *(origin.timed, fresh, summary.start.timestamp(), summary.end.timestamp()),
                _encode(summary),
            ),
        ).fetchone()
        if clock := origin.doubtful_clock:
            query = "REPLACE INTO doubtful_times VALUES (?, ?, ?)"
            self._db.execute(query, (written, clock.boot, clock.booted_at))
        return int(written)

    def _keep_to_limit(self, added: int) -> None:
        """A little at a time, so that a cap that was lowered does not hold up the audio."""
        for _ in range(1 + added // 50):
            if used_bytes(self._db) <= self._limit_mb * 1e6:
                return
            if seq := prune(self._db, self.zone):
                if (earlier := self._get("pruned_seq")) is None:
                    log.warning(
                        "the history has reached %g MB: from now on its oldest summaries are kept"
                        " only as daily totals",
                        self._limit_mb,
                    )
                self._put("pruned_seq", max(seq, int(earlier or 0)))

    def _get(self, key: str) -> str | None:
        return device_value(self._db, key)

    def _put(self, key: str, value: object) -> None:
        self._db.execute("REPLACE INTO device VALUES (?, ?)", (key, value))
