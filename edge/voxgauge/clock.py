"""Whether the wall clock can be trusted. A board without a clock battery boots in the past."""

import ctypes
import sys

_TIME_ERROR = 5
_TIMEX_BYTES = 512  # More than `struct timex` takes on any platform.


def clock_synced() -> bool | None:
    """What the kernel has heard from NTP, or None where it cannot be asked."""
    if sys.platform != "linux":
        return None
    # All zeros asks for the state and changes nothing.
    state = ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(_TIMEX_BYTES))
    return None if state < 0 else bool(state != _TIME_ERROR)
