"""Where the messages of the audio loop and the recorder go."""

from typing import Protocol

from voxgauge.messages import Cleared, Message


class Receiver(Protocol):
    def receive(self, message: Message | Cleared) -> None:
        """Called from several threads. It must not wait for a disk or a network."""


class Receivers:
    """Several as one."""

    def __init__(self, *receivers: Receiver) -> None:
        self._receivers = receivers

    def receive(self, message: Message | Cleared) -> None:
        for receiver in self._receivers:
            receiver.receive(message)
