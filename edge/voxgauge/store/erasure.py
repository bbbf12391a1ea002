"""Deletes what a device holds about its user. It needs no free space and no readable store."""

import json
import logging
import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from voxgauge.errors import VoxgaugeError
from voxgauge.practice.plan_book import PLANS_FILE
from voxgauge.profile import PROFILE_FILE
from voxgauge.store.database import STORE_FILE, close_after_writing, open_for_writing, transaction
from voxgauge.store.device_values import set_device_value
from voxgauge.store.salvage import remains, set_last_seq
from voxgauge.system.state_folder import claim_state_folder
from voxgauge.system.uploads import delete_uploads

log = logging.getLogger(__name__)

_KEPT = ("id", "muted", "time_zone", "connection", "models")
_ZEROS = bytes(1 << 20)


class Erased(NamedTuple):
    summaries: int
    device_id: str | None  # The default id, unless the store was too damaged to give it.
    connection: dict[str, str]  # See `Store.note_connection`.
    models: list[str]


def check_erasable(folder: Path) -> None:
    """A mistyped folder must not be reported as erased."""
    try:
        names = {path.name for path in folder.iterdir()}
    except OSError as error:
        raise VoxgaugeError(f"{folder}: {error.strerror}") from error
    if not any(name.startswith((STORE_FILE, PROFILE_FILE)) for name in names):
        raise VoxgaugeError(f"{folder}: holds no history; is it the right --state-dir?")


def erase_user_data(folder: Path) -> Erased:
    """The history, its damaged copies, the voiceprint, the calibrations and the plans.

    The id, the time zone, mute, the broker's address and the count of `seq` are kept.
    """
    check_erasable(folder)
    path = folder / STORE_FILE
    with claim_state_folder(folder):
        delete_uploads(folder)
        values, last_seq, count = remains(path)
        states = [folder / PROFILE_FILE, folder / PLANS_FILE]
        drafts = [each.with_suffix(".new") for each in states]
        for each in [*states, *drafts, *sorted(folder.glob(f"{STORE_FILE}*"), reverse=True)]:
            _destroy(each)
        try:
            database = open_for_writing(path)
            with closing(database):
                with transaction(database):
                    for key in _KEPT:
                        set_device_value(database, key, values.get(key))
                    set_device_value(database, "pruned_seq", last_seq or None)
                    set_last_seq(database, last_seq)
                close_after_writing(database, path)
        except (OSError, sqlite3.Error) as error:
            log.warning("the device's id could not be written back (%s); it gets a new one", error)
    connection = json.loads(values.get("connection", "{}"))
    return Erased(count, values.get("id"), connection, values.get("models", "").split())


def _destroy(path: Path) -> None:
    """Overwrites it first, where the file system can do that without more space."""
    with suppress(OSError), path.open("r+b") as file:
        for left in range(path.stat().st_size, 0, -len(_ZEROS)):
            file.write(_ZEROS[:left])
        file.flush()
        os.fsync(file.fileno())
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise VoxgaugeError(f"cannot delete {path}: {error.strerror}") from error
