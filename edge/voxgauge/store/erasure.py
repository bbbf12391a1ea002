"""Deletes what a device holds about its user."""

import sqlite3
from contextlib import closing
from pathlib import Path

from voxgauge.errors import VoxgaugeError
from voxgauge.profile import PROFILE_FILE, Profile
from voxgauge.store import STORE_FILE, Store
from voxgauge.system.state_folder import claim_state_folder


def check_erasable(folder: Path) -> None:
    """A mistyped folder must not be reported as erased."""
    try:
        names = {path.name for path in folder.iterdir()}
    except OSError as error:
        raise VoxgaugeError(f"{folder}: {error.strerror}") from error
    if not names & {STORE_FILE, PROFILE_FILE}:
        raise VoxgaugeError(f"{folder}: holds no history; is it the right --state-dir?")


def erase_user_data(folder: Path) -> int:
    """The history, the voiceprint and the calibrations. Returns the number of summaries."""
    check_erasable(folder)
    with claim_state_folder(folder):
        Profile.delete(folder)
        with closing(Store(folder)) as store:
            try:
                return store.erase()
            except sqlite3.Error as error:
                raise VoxgaugeError(f"{folder}: not fully erased ({error}); try again") from error
