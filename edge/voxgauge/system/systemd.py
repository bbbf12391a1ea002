"""Tells systemd that the monitor is ready, making progress, or stopping. See sd_notify(3)."""

import os
import socket
import time
from collections.abc import Mapping
from contextlib import suppress

# The loop can sleep for two seconds after a report fell due, so half the limit would be too late.
_REPORTS_PER_LIMIT = 4


class Supervisor:
    """Does nothing unless a service manager has set NOTIFY_SOCKET."""

    def __init__(self, environment: Mapping[str, str] = os.environ) -> None:
        address = environment.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        limit_us = environment.get("WATCHDOG_USEC", "")
        self._interval_s = int(limit_us) / 1e6 / _REPORTS_PER_LIMIT if limit_us.isdecimal() else 0
        self._due_at = 0.0

    def ready(self) -> None:
        self._send("READY=1")

    def progress(self) -> None:
        """Only the loop calls it, so a loop that is stuck gets the process restarted."""
        if self._interval_s and (now := time.monotonic()) >= self._due_at:
            self._due_at = now + self._interval_s
            self._send("WATCHDOG=1")

    def status(self, line: str) -> None:
        """For `systemctl status`."""
        self._send(f"STATUS={' '.join(line.split())}")

    def stopping(self) -> None:
        self._send("STOPPING=1")

    def _send(self, message: str) -> None:
        if self._address:
            # A manager that is busy or restarting must not hold up the audio.
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
                sender.sendto(message.encode(), socket.MSG_DONTWAIT, self._address)
