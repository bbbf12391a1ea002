"""Opens the file, to write or to read, and brings an older format up to date."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from voxgauge.errors import SettingsError, VoxgaugeError
from voxgauge.store.device_values import device_value
from voxgauge.store.format_1 import convert_format_1
from voxgauge.store.schema import FORMAT, SCRIPTS
from voxgauge.system.state_folder import claim_state_folder

__all__ = ["STORE_FILE", "device_value", "is_damage", "snapshot"]

STORE_FILE = "voxgauge.sqlite3"
# Opening the store takes disk space. While it is closed, this file holds that much for it.
_SPARE_FILE = f"{STORE_FILE}-spare"
_SPARE_BYTES = 128 << 10
_LOG_BYTES = 8 << 20  # What the write-ahead log shrinks to after a large transaction.
_OTHER_WRITER_PATIENCE_S = 30
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def open_for_writing(path: Path) -> sqlite3.Connection:
    with suppress(OSError):
        path.with_name(_SPARE_FILE).unlink()
    # Closing any other handle on the file would drop this process's locks on it.
    if not path.exists():
        path.touch(0o600)
    database = sqlite3.connect(path, _OTHER_WRITER_PATIENCE_S, check_same_thread=False)
    try:
        found = _format(database, path)
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
            f" PRAGMA journal_size_limit = {_LOG_BYTES}"
        )
        if found < FORMAT:
            with transaction(database):
                # Another process may have upgraded it while this one waited.
                migrate(database, _format(database, path), FORMAT)
    except BaseException:
        database.close()
        raise
    return database


def migrate(database: sqlite3.Connection, found: int, wanted: int) -> None:
    """Inside the caller's transaction, which `executescript` would end."""
    for number in range(found + 1, wanted + 1):
        statement = ""
        for line in SCRIPTS[number - 1].splitlines(keepends=True):
            if sqlite3.complete_statement(statement := statement + line):
                database.execute(statement)
                statement = ""
        if number == 2:
            convert_format_1(database)
        database.execute(f"PRAGMA user_version = {number}")


def close_after_writing(database: sqlite3.Connection, path: Path) -> None:
    database.close()
    with suppress(OSError):  # On a full disk it takes what closing has just freed.
        spare = path.with_name(_SPARE_FILE)
        spare.touch(0o600)
        spare.write_bytes(os.urandom(_SPARE_BYTES))  # Zeros may be compressed away.


@contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    """Takes the write lock first, so that no other process changes what has been read."""
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


@contextmanager
def snapshot(folder: Path) -> Iterator[sqlite3.Connection]:
    """A read-only view of one moment, which neither waits for the monitor nor holds it up."""
    path = (folder / STORE_FILE).absolute()
    try:
        path.stat()
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            if _format(database, path) == FORMAT or _upgrade_in_place(path):
                database.execute("BEGIN")
                yield database
                return
            with closing(sqlite3.connect("")) as copy:
                database.backup(copy)
                with transaction(copy):
                    migrate(copy, _format(copy, path), FORMAT)
                yield copy
    except FileNotFoundError as error:
        raise VoxgaugeError(f"{folder}: holds no history; is it the right --state-dir?") from error
    except (OSError, sqlite3.Error, msgspec.DecodeError) as error:
        raise store_fault(path, "cannot be read", error) from error


def refuse_older_monitor(folder: Path) -> None:
    """A monitor of an older release could not go on writing to an upgraded file."""
    path = (folder / STORE_FILE).absolute()
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database,
    ):
        if 0 < _format(database, path) < FORMAT and not _upgrade_in_place(path):
            raise VoxgaugeError(
                f"{path}: cannot be upgraded while an older voxgauge runs or the folder is"
                " read-only; restart the monitor"
            )


def is_damage(error: BaseException | None) -> bool:
    """Whether this error, or its cause, says that the file's content is spoilt."""
    if error is None:
        return False
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    unreadable = type(error) is msgspec.DecodeError  # Not JSON at all, as against the wrong type.
    return code in _DAMAGE_CODES or unreadable or is_damage(error.__cause__)


def damage_note(path: Path) -> Path:
    """Left by a command that met damage, in a part that the monitor may never read."""
    return path.with_name(f"{STORE_FILE}-suspect")


def store_fault(path: Path, what: str, error: Exception) -> VoxgaugeError:
    if is_damage(error):
        with suppress(OSError):
            damage_note(path).touch(0o600)
        return VoxgaugeError(
            f"{path}: is damaged ({error}); `voxgauge run` sets it aside and saves what it can"
        )
    return VoxgaugeError(f"{path}: {what} ({error})")


def _upgrade_in_place(path: Path) -> bool:
    """False if the folder is read-only or full, or if an older monitor is using it."""
    try:
        with claim_state_folder(path.parent):
            close_after_writing(open_for_writing(path), path)
    except (SettingsError, OSError, sqlite3.OperationalError):
        return False
    return True


def _format(database: sqlite3.Connection, path: Path) -> int:
    (found,) = database.execute("PRAGMA user_version").fetchone()
    if found > FORMAT:
        raise VoxgaugeError(f"{path}: has format {found}, from a newer voxgauge; upgrade")
    return int(found)
