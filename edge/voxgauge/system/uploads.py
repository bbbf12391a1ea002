"""Where an uploaded recording waits to be rated: the only audio that is ever on disk."""

import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir


def upload_folder(state_folder: Path) -> "TemporaryDirectory[str]":
    return TemporaryDirectory(prefix=_prefix(state_folder))


def delete_uploads(state_folder: Path) -> None:
    """Those that a killed process left behind. Another device's stay."""
    with suppress(OSError):  # On a full disk, Python finds no temporary folder.
        for folder in Path(gettempdir()).glob(f"{_prefix(state_folder)}*"):
            shutil.rmtree(folder, ignore_errors=True)


def _prefix(state_folder: Path) -> str:
    return f"voxgauge-{hashlib.sha256(os.fsencode(state_folder.resolve())).hexdigest()[:12]}-"
