"""The one thing that the monitor's loop sleeps on."""

import math
import select
import socket
import sys
import time
from contextlib import suppress

# On Windows a signal does not end a `select`, so Ctrl-C is noticed only between two of them.
_LONGEST_SLEEP_S = 0.25 if sys.platform == "win32" else math.inf


class Wakeup:
    """A pair of sockets, since an audio callback or a signal handler must not take a lock."""

    def __init__(self) -> None:
        # They are closed only when no thread is left that could call `set`.
        self._reader, self._writer = socket.socketpair()
        self._writer.setblocking(False)

    def set(self) -> None:
        """End the current or next wait. Never blocks."""
        with suppress(BlockingIOError):  # Plenty are pending already.
            self._writer.send(b"!")

    def wait(self, timeout_s: float, *, descriptor: int | None = None) -> bool:
        """Sleep until `set`, the timeout, or `descriptor` can be read; True in the last case.

        Windows can watch only a socket: see `Incoming`.
        """
        watched = [self._reader.fileno()] + ([] if descriptor is None else [descriptor])
        deadline, left_s = time.monotonic() + timeout_s, max(timeout_s, 0)
        while True:
            ready, _, _ = select.select(watched, [], [], min(left_s, _LONGEST_SLEEP_S))
            if ready or left_s <= _LONGEST_SLEEP_S:
                break
            left_s = max(deadline - time.monotonic(), 0)
        # While there is data, `set` stays pending: a command then follows the audio sent before it.
        if ready == watched[:1]:
            self._reader.recv(4096)
        return descriptor in ready

    def __del__(self) -> None:
        self._reader.close()
        self._writer.close()
