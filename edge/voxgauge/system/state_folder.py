"""The folder that holds one device's history."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from voxgauge.errors import SettingsError

_LOCK_FILE = "monitor.lock"
_USUAL_PARENT = "~/AppData/Local" if sys.platform == "win32" else "~/.local/state"


class StateFolderInUse(SettingsError):
    """Another process has claimed it."""


def default_state_folder() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or _USUAL_PARENT).expanduser() / "voxgauge"


@contextmanager
def claim_state_folder(folder: Path) -> Iterator[Path]:
    """Make it private, and keep other monitors out. The claim ends with the process."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / _LOCK_FILE, blocking=False, mode=0o600, thread_local=False)
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        # A folder with other things in it keeps its mode; our files are private anyway.
        if not any(folder.iterdir()):
            folder.chmod(0o700)
        lock.acquire()
    except Timeout as error:
        raise StateFolderInUse(
            f"another voxgauge is using {folder}: stop it first."
            " A second monitor needs its own --state-dir"
        ) from error
    except OSError as error:
        raise SettingsError(f"cannot keep state in {folder}: {error.strerror}") from error
    try:
        yield folder
    finally:
        lock.release()


def in_use(folder: Path) -> bool:
    try:
        if (folder / _LOCK_FILE).exists():
            with claim_state_folder(folder):
                pass
    except (OSError, SettingsError) as error:
        return isinstance(error, StateFolderInUse)
    return False
