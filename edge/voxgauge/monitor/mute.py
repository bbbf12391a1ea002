"""Mute, which must survive a restart even if the disk is full.

It is kept as the name of an empty file, since renaming a file takes no space.
"""

import os
from concurrent.futures import Executor, wait
from pathlib import Path

_FILES = {True: "mute.on", False: "mute.off"}
# Audio is discarded while muted, so this wait costs none.
_PATIENCE_S = 0.5


class MuteSwitch:
    """`otherwise` holds for a folder that has neither file. `disk` runs one job at a time."""

    def __init__(self, folder: Path, disk: Executor, *, otherwise: bool = False) -> None:
        self._folder, self._disk = folder, disk
        found = [muted for muted, name in _FILES.items() if (folder / name).exists()]
        self.muted = any(found) if found else otherwise
        self.error: str | None = None
        if not found:
            self._save()

    def set(self, muted: bool) -> None:
        """Whoever is told of a mute can count on it after a power cut, unless the disk stalls."""
        self.muted = muted
        wait([self._disk.submit(self._save)], _PATIENCE_S if muted else 0)

    def retry(self) -> None:
        if self.error:
            self._disk.submit(self._save)

    def _save(self) -> None:
        muted = self.muted
        wanted, other = (self._folder / _FILES[each] for each in (muted, not muted))
        try:
            if other.exists():
                other.replace(wanted)
            wanted.touch(0o600)
            with wanted.open("ab") as file:
                os.fsync(file.fileno())
        except OSError as error:
            self.error = f"cannot write {wanted}: {error.strerror}"
        else:
            self.error = None
