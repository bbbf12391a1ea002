"""Passes devices' messages on to the browsers that watch, and the browsers' commands back."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

import msgspec
from msgspec import Struct

from voxgauge.messages import TOPICS, Trend
from voxgauge.mqtt.address import DEVICE_ID

_MOST_TOPICS_A_DEVICE = 40
_KINDS = {"status": True} | {each.name: each.delivery == "retained" for each in TOPICS.values()}

Watcher = Callable[[bytes], None]
Problem = Literal["unreachable", "login", "certificate", "permission"]


class BrokerState(Struct, frozen=True, kw_only=True):
    address: str
    connected: bool = False
    direct: bool = False  # Messages flow even without the broker.
    fault: str | None = None  # Continues "the broker ...".
    problem: Problem | None = None
    crowded: bool = False  # It has more devices than can be shown.


class Event(Struct, frozen=True):
    """What a browser gets. `data` is passed on whole, so that new fields need no change here."""

    kind: str
    device: str | None
    data: Any  # None where a retained topic was cleared.
    model: str | None = None
    retained: bool = False  # It was sent earlier, perhaps long ago.


class Relay(ABC):
    """Use it on the server's loop. `device` is the only one shown, or None for every device."""

    def __init__(self, broker: BrokerState, device: str | None) -> None:
        self._broker, self._device = broker, device
        self._kept: dict[str, dict[str, bytes]] = {}  # Events, by device and topic.
        self.watchers: dict[Watcher, str | None] = {}  # The device that each is shown.

    def watch(self, watcher: Watcher, device: str | None = None) -> None:
        """Without a device, it is shown the overview of all."""
        self.watchers[watcher] = self._device or device
        self._adapt()
        watcher(msgspec.json.encode(Event("broker", self._device, self._broker)))
        self._replay(watcher)

    def leave(self, watcher: Watcher) -> None:
        if watcher in self.watchers:
            del self.watchers[watcher]
            self._adapt()

    def trend(self, device: str) -> Trend | None:
        with suppress(KeyError, msgspec.ValidationError):
            event = msgspec.json.decode(self._kept[device]["trend"], type=Event)
            return msgspec.convert(event.data, Trend)
        return None

    @abstractmethod
    def command(self, device: str, payload: bytes) -> bool:
        """Whether it could be sent. The device itself checks it, and answers."""

    @abstractmethod
    def _adapt(self) -> None:
        """A browser has come or left."""

    def _replay(self, watcher: Watcher) -> None:
        for event in list(self._kept.get(self.watchers.get(watcher) or "", {}).values()):
            watcher(event)

    def _keep(self, device: str, leaf: str, payload: bytes) -> Event | None:
        """None for what is not a voxgauge's message, or is past a limit."""
        kind, _, model = leaf.partition("/")
        if kind not in _KINDS or not DEVICE_ID.fullmatch(device):
            return None
        if not payload:
            cleared = self._kept.get(device, {}).pop(leaf, None)
            return Event(kind, device, None, model or None) if cleared else None
        try:
            data = payload.decode() if kind == "status" else _decode_object(payload)
            replay = msgspec.json.encode(Event(kind, device, data, model or None, retained=True))
        except (ValueError, RecursionError, msgspec.DecodeError):
            return None
        kept = self._kept.setdefault(device, {})
        if _KINDS[kind] and (leaf in kept or len(kept) < _MOST_TOPICS_A_DEVICE):
            kept[leaf] = replay
        return Event(kind, device, data, model or None)

    def _tell(self, event: Event) -> None:
        for watcher, device in list(self.watchers.items()):
            if event.device in (None, device):
                watcher(msgspec.json.encode(event))


_decode_object = msgspec.json.Decoder(dict[str, Any]).decode
