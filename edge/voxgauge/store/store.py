"""Writes the record. Several processes may, such as the monitor and an import beside it."""

import json
import logging
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec

from voxgauge.errors import SettingsError, VoxgaugeError
from voxgauge.messages import Removal, Summary
from voxgauge.store import days, queries, rows
from voxgauge.store.changes import Changes
from voxgauge.store.database import (
    STORE_FILE,
    close_after_writing,
    damage_note,
    is_damage,
    open_for_writing,
    store_fault,
    transaction,
)
from voxgauge.store.device_values import device_value, set_device_value
from voxgauge.store.origin import Origin
from voxgauge.store.pruning import keep_to_limit
from voxgauge.store.redating import redate
from voxgauge.store.salvage import replace_damaged
from voxgauge.system.clock import ClockSetting
from voxgauge.system.time_zone import system_zone

log = logging.getLogger(__name__)

# Older summaries leave the outbox but stay in the store, where `resend` finds them.
OUTBOX_LIMIT = 500_000
LIMIT_MB = 1000
LONGEST_NAME = 200
# Checking every page of a larger file would delay the start. Its damage shows when it is used.
_LARGEST_CHECKED_BYTES = 50_000_000


class Store:
    """Each write is one transaction that is on disk when it returns. Use one thread at a time.

    `zone` says where days begin. Without it the history keeps its own, at first the system's.
    With `recover`, which only the folder's monitor may ask for, a damaged file is replaced.
    """

    def __init__(
        self,
        folder: Path,
        *,
        zone: ZoneInfo | None = None,
        outbox_limit: int = OUTBOX_LIMIT,
        limit_mb: float = LIMIT_MB,
        recover: bool = False,
    ) -> None:
        self.folder, self._path = folder, folder / STORE_FILE
        self._outbox_limit, self._limit_mb, self._wanted_zone = outbox_limit, limit_mb, zone
        self.damage: str | None = None  # What became of a damaged file, once it is replaced.
        self._db: sqlite3.Connection
        self._data_version = 0
        self._handed_out: dict[int, int] = {}  # The revision that `outbox` gave, by seq.
        self._clock_settings: set[float] = set()  # The `booted_at` of each one seen in this run.
        try:
            try:
                self._open(check=recover)
            except (sqlite3.Error, msgspec.DecodeError) as error:
                if not (recover and is_damage(error)):
                    raise
                self._replace_damaged()
        except (OSError, sqlite3.Error, msgspec.DecodeError) as error:
            raise store_fault(self._path, "cannot be opened", error) from error

    def close(self) -> None:
        close_after_writing(self._db, self._path)

    def recover(self) -> None:
        """Set the damaged file aside, and go on with what can be saved. See `damage`."""
        self._db.close()
        try:
            self._replace_damaged()
        except (OSError, sqlite3.Error) as error:
            self._db = sqlite3.connect(self._path, check_same_thread=False)
            raise sqlite3.OperationalError(f"damaged, and not rebuilt: {error}") from None

    def changed_elsewhere(self) -> bool:
        """Whether another program has written since the last call. It is cheap."""
        (version,) = self._db.execute("PRAGMA data_version").fetchone()
        changed, self._data_version = version != self._data_version, version
        return bool(changed)

    @property
    def zone(self) -> ZoneInfo:
        return queries.zone(self._db)

    @property
    def default_device_id(self) -> str:
        return str(device_value(self._db, "id"))

    @property
    def muted(self) -> bool:
        return bool(device_value(self._db, "muted"))

    @muted.setter
    def muted(self, muted: bool) -> None:
        self._set("muted", muted)

    @property
    def name(self) -> str | None:
        """Whose history it is. Reports show it, and it is never published."""
        return queries.user_name(self._db)

    @name.setter
    def name(self, name: str | None) -> None:
        self._set("name", _checked_name(name))

    def note_trend_model(self, model: str) -> None:
        """Tell readers which model's history to show unless they ask for another."""
        if device_value(self._db, "trend_model") != model:
            self._set("trend_model", model)

    def note_connection(self, settings: Mapping[str, object], models: Iterable[str]) -> None:
        """How the monitor reaches its broker, so that `erase` can clear what it retains there.

        `settings` are by their names, such as `broker`, `id` and `ca_file`, and hold no password.
        """
        known = {*(device_value(self._db, "models") or "").split(), *models}
        text = {name: str(value) for name, value in settings.items() if value is not None}
        for key, value in (("connection", json.dumps(text)), ("models", " ".join(sorted(known)))):
            if device_value(self._db, key) != value:
                self._set(key, value)

    def mark_simulated(self) -> None:
        """Label everything here as made up. A store that holds summaries refuses."""
        if self._db.execute("SELECT 1 FROM summaries").fetchone():
            raise VoxgaugeError(f"{self.folder}: holds a history already; simulate in a new folder")
        self._set("simulated", True)

    def add(
        self, summaries: Iterable[Summary], origin: Origin, *, queue: bool = True
    ) -> list[Summary]:
        """Store summaries and queue them for the broker. Returns them as they are stored.

        A summary that is here already, by its id or as the same audio, keeps its id and `seq`.
        """
        summaries = list(summaries)
        if origin.doubtful_clock:
            self._clock_settings.add(origin.doubtful_clock.booted_at)
        with transaction(self._db):
            changes = Changes(self._db, self.zone)
            stored = changes.add(summaries, origin)
            changes.finish()
            ids = [(summary.id,) for summary in summaries]
            self._db.executemany("DELETE FROM drafts WHERE id = ?", ids)
            for summary in stored if queue else ():
                rows.queue(self._db, summary)
                oldest = summary.seq - self._outbox_limit
                self._db.execute("DELETE FROM outbox WHERE seq <= ?", (oldest,))
            keep_to_limit(self._db, self._limit_mb, len(stored))
        return stored

    def remove(self, ids: Iterable[str]) -> int:
        """Take sessions, recordings and trials out, and return how many summaries they had."""
        with self._changes() as changes:
            return sum(map(changes.remove, ids))

    def set_comparison(self, ids: Iterable[str], name: str | None) -> None:
        """File trials under a named comparison, or under none."""
        name = _checked_name(name)
        with transaction(self._db):
            for id_ in ids:
                self._db.execute("DELETE FROM comparisons WHERE sitting = ?", (id_,))
                if name:
                    self._db.execute("INSERT INTO comparisons VALUES (?, ?)", (id_, name))

    def rename_microphone(self, old: str, new: str) -> None:
        """Its baselines carry on under the new name, joined with any that this name has."""
        with transaction(self._db):
            days.rename_microphone(self._db, old, new)

    def latest_summary(self, model: str) -> Summary | None:
        return queries.latest_summary(self._db, model)

    def latest_session(self) -> list[Summary]:
        return queries.latest_session(self._db)

    def save_drafts(self, drafts: Iterable[tuple[Summary, Origin]]) -> None:
        """Unfinished summaries. Each stays out of the history until `add` gets its id."""
        with transaction(self._db):
            encoded = [(draft[0].id, rows.encode_record(draft)) for draft in drafts]
            self._db.executemany("REPLACE INTO drafts VALUES (?, ?)", encoded)

    def drafts(self) -> list[tuple[Summary, Origin]]:
        found = self._db.execute("SELECT draft FROM drafts ORDER BY rowid")
        return [msgspec.json.decode(draft, type=tuple[Summary, Origin]) for (draft,) in found]

    def redate(self, clock: ClockSetting) -> list[int]:
        """Correct a batch of times after a jump, and queue those summaries again.

        Returns their `seq`. Call it until there are none.
        """
        with transaction(self._db):
            seqs = redate(self._db, clock, self._clock_settings)
        self._clock_settings.add(clock.booted_at)
        return seqs

    def reset_baseline(self, time: datetime, doubtful_clock: ClockSetting | None = None) -> None:
        """Speech from `time` on is compared with a new baseline. The earlier ones stay."""
        clock = (doubtful_clock.boot, doubtful_clock.booted_at) if doubtful_clock else (None, None)
        with transaction(self._db):
            query = "REPLACE INTO resets VALUES (?, ?, ?, NULL)"
            self._db.execute(query, (time.timestamp(), *clock))
            days.recount_days_since(self._db, time.timestamp())

    def undo_reset(self, day: date | None = None) -> datetime | None:
        """Undo the latest reset, or the latest of that day. Returns its time, if there was one."""
        with transaction(self._db):
            found = self._db.execute("SELECT time FROM resets ORDER BY time DESC").fetchall()
            for (time,) in found:
                if day in (None, (local := datetime.fromtimestamp(time, self.zone)).date()):
                    self._db.execute("DELETE FROM resets WHERE time = ?", (time,))
                    days.recount_days_since(self._db, time)
                    return local
        return None

    def outbox(self, limit: int) -> list[Summary | Removal]:
        """The oldest summaries and removals that no broker has acknowledged."""
        found = self._db.execute(
            "SELECT seq, summaries.message, removals.message FROM outbox"
            " LEFT JOIN summaries USING (seq) LEFT JOIN removals USING (seq)"
            " WHERE coalesce(summaries.id, removals.id) NOT NULL ORDER BY outbox.seq LIMIT ?",
            (limit,),
        )
        messages: list[Summary | Removal] = [
            msgspec.structs.replace(days.decode_summary(summary), seq=seq)
            if summary
            else rows.decode_removal(removal)
            for seq, summary, removal in found
        ]
        self._handed_out |= {message.seq: message.revision for message in messages}
        return messages

    def outbox_depth(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM outbox").fetchone()[0])

    def seq_range(self) -> tuple[int, int]:
        """The newest unbroken run of `seq` that can be resent. With none, first is past last."""
        *firsts, last = self._db.execute(
            "SELECT (SELECT min(seq) FROM summaries), (SELECT min(seq) FROM removals),"
            " coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'summaries'"
        ).fetchone()
        first = min(filter(None, firsts), default=last + 1)
        return max(first, (device_value(self._db, "pruned_seq") or 0) + 1), last

    def revisions(self) -> tuple[int, int | None]:
        """How often a summary was ever replaced or removed, and the lowest `seq` of those."""
        return device_value(self._db, "revisions") or 0, device_value(self._db, "first_revised_seq")

    def acknowledge(self, seqs: Iterable[int]) -> None:
        """One that was revised after `outbox` gave it stays queued."""
        sent = [(seq, self._handed_out.get(seq)) for seq in seqs]
        with transaction(self._db):
            query = "DELETE FROM outbox WHERE seq = ? AND revision <= coalesce(?, revision)"
            self._db.executemany(query, sent)
        for seq, _ in sent:
            self._handed_out.pop(seq, None)

    def requeue(self, from_seq: int) -> None:
        with transaction(self._db):
            self._db.execute(
                "INSERT OR IGNORE INTO outbox (seq)"
                " SELECT seq FROM summaries INDEXED BY seqs WHERE seq >= ?1"
                " UNION ALL SELECT seq FROM removals WHERE seq >= ?1 ORDER BY seq LIMIT ?2",
                (from_seq, self._outbox_limit),
            )

    def _open(self, *, check: bool = False) -> None:
        self._db = open_for_writing(self._path)
        try:
            if check:
                _check_for_damage(self._db, self._path)
            with self._changes() as changes:
                if device_value(self._db, "id") is None:
                    set_device_value(self._db, "id", f"vg-{secrets.token_hex(6)}")
                former = device_value(self._db, "time_zone")
                zone = self._wanted_zone or (ZoneInfo(former) if former else system_zone())
                if zone.key != former:
                    set_device_value(self._db, "time_zone", zone.key)
                    changes.keep_stated_days(ZoneInfo(former or zone.key), zone)
                    days.recount_days(self._db)
            (self._data_version,) = self._db.execute("PRAGMA data_version").fetchone()
        except BaseException:
            self._db.close()
            raise

    def _replace_damaged(self) -> None:
        self.damage = replace_damaged(self._path)
        log.error("%s", self.damage)
        self._open()

    @contextmanager
    def _changes(self) -> Iterator[Changes]:
        with transaction(self._db):
            yield (changes := Changes(self._db, self.zone))
            changes.finish()

    def _set(self, key: str, value: object) -> None:
        with transaction(self._db):
            set_device_value(self._db, key, value)


def _check_for_damage(database: sqlite3.Connection, path: Path) -> None:
    small = path.stat().st_size < _LARGEST_CHECKED_BYTES
    spoilt = small and database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",)
    if spoilt or damage_note(path).exists():
        error = sqlite3.DatabaseError("database disk image is malformed")
        error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
        raise error


def _checked_name(name: str | None) -> str | None:
    name = (name or "").strip()
    if len(name) > LONGEST_NAME:
        raise SettingsError(f"a name may have {LONGEST_NAME} characters at most")
    if any(char < " " or "\x7f" <= char <= "\x9f" or "\ud800" <= char <= "\udfff" for char in name):
        raise SettingsError("a name must be one line of text, without control codes")
    return name or None
