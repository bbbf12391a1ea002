"""Commands on their way from the network's thread to the monitor's loop."""

import logging
import time
from collections import deque

import msgspec

from voxgauge.messages import Command

log = logging.getLogger(__name__)

LARGEST_COMMAND_BYTES = 4096
MOST_WAITING_COMMANDS = 256
_COMPLAINT_INTERVAL_S = 10.0


class Inbox:
    """Only valid commands take a place, so no flood of junk can push one out."""

    def __init__(self) -> None:
        self.commands: deque[Command] = deque(maxlen=MOST_WAITING_COMMANDS)
        self._complain_at = 0.0

    def offer(self, payload: bytes | bytearray) -> bool:
        """Whether it was a command."""
        try:
            if len(payload) > LARGEST_COMMAND_BYTES:
                raise ValueError(f"it is over {LARGEST_COMMAND_BYTES} bytes")
            fields = msgspec.json.decode(payload, type=dict)
            if type(fields.get("label")) is int:  # Rigs number their trials.
                fields["label"] = str(fields["label"])
            command = msgspec.convert(fields, Command)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            self._complain(str(error))
            return False
        if len(self.commands) == MOST_WAITING_COMMANDS:
            self._complain(f"it was the oldest of {MOST_WAITING_COMMANDS} waiting")
        self.commands.append(command)
        return True

    def _complain(self, cause: str) -> None:
        if (now := time.monotonic()) >= self._complain_at:
            self._complain_at = now + _COMPLAINT_INTERVAL_S
            log.warning("ignored a command: %.200s", cause)
