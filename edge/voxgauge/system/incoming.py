"""A pipe that `Wakeup.wait` can watch, on Windows too, which can watch only sockets."""

import os
import socket
import sys
import threading
from contextlib import suppress

_COPY_BYTES = 1 << 16


class Incoming:
    def __init__(self, descriptor: int, *, relayed: bool = sys.platform == "win32") -> None:
        self._descriptor = descriptor
        self._relay: socket.socket | None = None
        if relayed:
            self._relay, inlet = socket.socketpair()
            threading.Thread(target=self._copy, args=(inlet,), name="pipe", daemon=True).start()

    def fileno(self) -> int:
        return self._relay.fileno() if self._relay else self._descriptor

    def read(self, most_bytes: int) -> bytes:
        """What has arrived, or nothing at the end."""
        if self._relay:
            return self._relay.recv(most_bytes)
        return os.read(self._descriptor, most_bytes)

    def _copy(self, inlet: socket.socket) -> None:
        with inlet, suppress(OSError):  # Either end has gone.
            while data := os.read(self._descriptor, _COPY_BYTES):
                inlet.sendall(data)
