"""The relay of a monitor's own dashboard, which must work even where it cannot subscribe."""

import asyncio
import math
import ssl
from collections.abc import Callable
from contextlib import suppress

import msgspec
import numpy as np

from voxgauge.dashboard.relay import KEPT, Relay
from voxgauge.messages import Command, Message, SessionState, encode
from voxgauge.mqtt.address import Address, Login
from voxgauge.mqtt.link import Link
from voxgauge.system.wakeup import Wakeup


class OwnRelay(Relay):
    """While it is not subscribed, it takes the same messages from the monitor, as a `View`.

    So a phone can still mute the device when the broker is away.
    """

    interval_s = math.inf
    direct = True

    def __init__(
        self,
        broker: Address,
        login: Login | None,
        tls: ssl.SSLContext | None,
        device: str,
        *,
        link: Link,
        wakeup: Wakeup,
        subscribes: bool,
    ) -> None:
        super().__init__(broker, login, tls, device)
        self._link, self._wakeup, self._subscribes = link, wakeup, subscribes
        self._latest: dict[str, Message] = {}
        self._loop: asyncio.AbstractEventLoop | None = None
        self._link_was_up = False

    def hear(self, samples: np.ndarray) -> None:
        """On the monitor's thread, which wakes when its link does."""
        if not self._subscribes and self._link.connected != self._link_was_up:
            self._link_was_up = self._link.connected
            self._later(self._follow_link)

    def show(self, message: Message) -> None:
        """On the monitor's thread."""
        kind = "session" if isinstance(message, SessionState) else type(message).__name__.lower()
        if kind in KEPT:
            self._latest[kind] = message
        if not self._subscribed:
            self._later(self._mirror, kind, message)

    def command(self, device: str, command: Command) -> None:
        if self._subscribed:
            super().command(device, command)
        elif device == self._device and self._link.inbox.offer(msgspec.json.encode(command)):
            self._wakeup.set()

    @property
    def _subscribed(self) -> bool:
        return self._subscribes and self._connected

    def _connect(self) -> None:
        self._loop = asyncio.get_running_loop()
        if self._subscribes:
            super()._connect()
            self._replay()
        else:
            self._follow_link()

    def _follow_link(self) -> None:
        self._change(None if self._link.connected else "is not connected")

    def _change(self, fault: str | None) -> None:
        super()._change(fault)
        self._replay()

    def _replay(self) -> None:
        self._pass_on(f"voxgauge/{self._device}/status", b"online")
        for kind, message in list(self._latest.items()):
            self._mirror(kind, message)

    def _mirror(self, kind: str, message: Message) -> None:
        self._pass_on(f"voxgauge/{self._device}/{kind}", encode(message, self._device))

    def _later(self, function: Callable[..., None], *arguments: object) -> None:
        if self._loop and self.watchers:
            with suppress(RuntimeError):  # The server has just stopped.
                self._loop.call_soon_threadsafe(function, *arguments)
