"""Opens the history for a command that changes it, beside a running monitor or without one."""

import math
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec

from voxgauge.store.database import STORE_FILE, refuse_older_monitor, store_fault
from voxgauge.store.store import Store
from voxgauge.system.state_folder import StateFolderInUse, claim_state_folder


@contextmanager
def editing(folder: Path, zone: ZoneInfo | None = None) -> Iterator[Store]:
    """Makes the history if there is none. Any fault of the disk comes out as a VoxgaugeError."""
    if not (folder / STORE_FILE).exists():
        with suppress(StateFolderInUse), claim_state_folder(folder):
            pass  # Claiming makes the folder, and makes it private.
    refuse_older_monitor(folder)
    try:
        # Only the monitor knows the size cap, and it applies it at its next summary.
        with closing(Store(folder, zone=zone, limit_mb=math.inf)) as store:
            yield store
    except (sqlite3.Error, msgspec.DecodeError) as error:
        raise store_fault(folder / STORE_FILE, "cannot be written", error) from error
