"""Commands on their way from the network's and the dashboard's threads to the dispatcher."""

import logging
import time
from collections import deque

from voxgauge.messages import Command, Malformed, parse_command
from voxgauge.system.wakeup import Wakeup

log = logging.getLogger(__name__)

MOST_WAITING_COMMANDS = 256
_MOST_WAITING_MALFORMED = 32
_COMPLAINT_INTERVAL_S = 10.0


class Inbox:
    """Malformed commands wait apart, so no flood of junk can push a valid one out."""

    def __init__(self, wakeup: Wakeup) -> None:
        self._wakeup = wakeup
        self.commands: deque[Command] = deque(maxlen=MOST_WAITING_COMMANDS)
        self.malformed: deque[Malformed] = deque(maxlen=_MOST_WAITING_MALFORMED)
        self._complain_at = 0.0

    def offer(self, payload: bytes | bytearray) -> None:
        command = parse_command(payload)
        if isinstance(command, Malformed):
            self._complain(command.cause)
            self.malformed.append(command)
        else:
            if len(self.commands) == MOST_WAITING_COMMANDS:
                self._complain(f"it was the oldest of {MOST_WAITING_COMMANDS} waiting")
            self.commands.append(command)
        self._wakeup.set()

    def _complain(self, cause: str) -> None:
        if (now := time.monotonic()) >= self._complain_at:
            self._complain_at = now + _COMPLAINT_INTERVAL_S
            log.warning("ignored a command: %s", cause)
