"""The relay of a monitor's own dashboard. It is one of the monitor's receivers, with no broker."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from voxgauge.dashboard.relay import BrokerState, Event, Relay
from voxgauge.messages import TOPICS, Cleared, Message, encode, topic_of


class OwnRelay(Relay):
    """`receive`, `note_broker` and `note_status` may be called from any thread."""

    def __init__(self, device: str, broker: str, on_command: Callable[[bytes], None]) -> None:
        super().__init__(BrokerState(address=broker, direct=True), device)
        self._own, self._on_command = device, on_command
        # Encoded only for a browser, since most of the time there is none.
        self._retained: dict[str, Message] = {}
        self._loop: asyncio.AbstractEventLoop | None = None

    def receive(self, message: Message | Cleared) -> None:
        if isinstance(message, Cleared):
            self._retained.pop(message.leaf, None)
            self._later(lambda: self._pass_on(message.leaf, b""))
        elif topic := TOPICS.get(type(message)):
            leaf = topic_of(message)
            if topic.delivery == "retained":
                self._retained[leaf] = message
            self._later(lambda: self._pass_on(leaf, encode(message, self._own)))

    def note_broker(self, *, connected: bool, fault: str | None) -> None:
        self._broker = state = replace(self._broker, connected=connected, fault=fault)
        self._later(lambda: self._tell(Event("broker", self._own, state)))

    def note_status(self, status: str) -> None:
        self._later(lambda: self._pass_on("status", status.encode()))

    def command(self, device: str, payload: bytes) -> bool:
        if device == self._own:
            self._on_command(payload)
        return device == self._own

    def _adapt(self) -> None:
        if not self.watchers:
            self._loop, self._kept = None, {}
        elif self._loop is None:
            self._loop = asyncio.get_running_loop()
            self._keep(self._own, "status", b"online")
            for leaf, message in self._retained.copy().items():
                self._keep(self._own, leaf, encode(message, self._own))

    def _pass_on(self, leaf: str, payload: bytes) -> None:
        if event := self._keep(self._own, leaf, payload):
            self._tell(event)

    def _later(self, call: Callable[[], None]) -> None:
        if loop := self._loop:
            with suppress(RuntimeError):  # The server has just stopped.
                loop.call_soon_threadsafe(call)
