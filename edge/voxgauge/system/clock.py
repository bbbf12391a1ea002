"""The wall clock, which may be wrong: a board without a clock battery boots in the past."""

import ctypes
import sys
import time
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

_TIME_ERROR = 5
_TIMEX_BYTES = 512  # More than `struct timex` takes on any platform.
_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
_JITTER_S = 0.05


def clock_synced() -> bool | None:
    """What the kernel has heard from NTP, or None where it cannot be asked."""
    if _LIBC is None:
        return None
    # All zeros asks for the state and changes nothing.
    state = _LIBC.adjtimex(ctypes.create_string_buffer(_TIMEX_BYTES))
    return None if state < 0 else bool(state != _TIME_ERROR)


def steady_s() -> float:
    """Seconds since the computer booted. Setting the wall clock does not change them."""
    # Each goes on counting while the computer sleeps, so waking up does not look like a jump.
    if sys.platform == "win32":
        return time.monotonic()
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.clock_gettime(time.CLOCK_MONOTONIC)


class ClockSetting(Struct, frozen=True, kw_only=True):
    """Two settings of one boot differ in `booted_at` by as much as the clock jumped."""

    boot: str
    booted_at: float  # In Unix time, by this setting.
    synced: bool


class WallClock:
    """Dates steady times. It follows a jump only in `poll`, so each date has a known `setting`."""

    def __init__(
        self,
        *,
        steady: Callable[[], float] = steady_s,
        wall: Callable[[], float] = time.time,
        synced: Callable[[], bool | None] = clock_synced,
    ) -> None:
        self.steady, self._wall, self._synced = steady, wall, synced
        boot = _BOOT_ID.read_text().strip() if _BOOT_ID.exists() else str(uuid.uuid4())
        self.setting = ClockSetting(boot=boot, booted_at=wall() - steady(), synced=False)
        self.poll()

    def date(self, steady_s: float) -> datetime:
        return datetime.fromtimestamp(self.setting.booted_at + steady_s, UTC)

    def poll(self) -> float:
        """Look at the clock again, and return how many seconds forward it has jumped."""
        synced = bool(self._synced())  # First, since NTP steps the clock before it says so.
        before, wall, after = self.steady(), self._wall(), self.steady()
        if after - before > _JITTER_S:
            return 0.0
        jump_s = wall - after - self.setting.booted_at
        if abs(jump_s) <= 2 * _JITTER_S:
            jump_s = 0.0
        if jump_s or synced != self.setting.synced:
            booted_at = self.setting.booted_at + jump_s
            self.setting = ClockSetting(boot=self.setting.boot, booted_at=booted_at, synced=synced)
        return jump_s
