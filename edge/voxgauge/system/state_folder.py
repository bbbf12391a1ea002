"""The folder that holds one device's history."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from voxgauge.errors import SettingsError

_LOCK_FILE = "monitor.lock"


def default_state_folder() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state").expanduser() / "voxgauge"


@contextmanager
def claim_state_folder(folder: Path) -> Iterator[Path]:
    """Make it private, and keep other monitors out. The claim ends with the process."""
    lock_file = folder / _LOCK_FILE
    with ExitStack() as stack:
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            # A folder with other things in it keeps its mode; our files are private anyway.
            if not any(folder.iterdir()):
                folder.chmod(0o700)
            lock_file.touch(0o600)
            fcntl.flock(stack.enter_context(lock_file.open()), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise SettingsError(
                f"another voxgauge is using {folder}: stop it first."
                " A second monitor needs its own --state-dir"
            ) from error
        except OSError as error:
            raise SettingsError(f"cannot keep state in {folder}: {error.strerror}") from error
        yield folder
