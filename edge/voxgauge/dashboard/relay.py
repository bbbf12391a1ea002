"""Subscribes to the broker for the browsers, and only while there is one."""

import asyncio
import logging
import secrets
import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec
from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.reasoncodes import ReasonCode

from voxgauge.messages import Command, Trend
from voxgauge.mqtt.address import DEVICE_ID, Address, Login
from voxgauge.mqtt.client import KEEPALIVE_S, connection_fault, new_client

log = logging.getLogger(__name__)

MOST_DEVICES = 1000
LARGEST_MESSAGE_BYTES = 16_384
KEPT = ("status", "session", "setup", "health", "trend")
_PASSED_ON = ("score/+", "unscored", "summary/+")
_KINDS = {topic.partition("/")[0] for topic in (*KEPT, *_PASSED_ON)}

Watcher = Callable[[bytes], None]


class _Event(msgspec.Struct):
    """What a browser gets. `data` is passed on whole, so that new fields need no change here."""

    kind: str
    device: str | None
    data: Any


class Relay:
    """Use it on the server's loop. `device` is the only one shown, or None for every device."""

    direct = False  # Whether messages flow even without the broker.

    def __init__(
        self, broker: Address, login: Login | None, tls: ssl.SSLContext | None, device: str | None
    ) -> None:
        self._broker, self._login, self._tls, self._device = broker, login, tls, device
        self._client: Client | None = None
        self._connected = False
        self._fault: str | None = None
        self._kept: dict[str, dict[str, bytes]] = {}
        self._topics = [f"voxgauge/{device or '+'}/{topic}" for topic in (*KEPT, *_PASSED_ON)]
        self.watchers: set[Watcher] = set()

    def watch(self, watcher: Watcher) -> None:
        self.watchers.add(watcher)
        if len(self.watchers) == 1:
            self._connect()
        watcher(self._broker_event())
        for events in list(self._kept.values()):
            for event in events.values():
                watcher(event)

    def leave(self, watcher: Watcher) -> None:
        self.watchers.discard(watcher)
        if not self.watchers:
            client, self._client = self._client, None
            self._connected, self._fault, self._kept = False, None, {}
            if client:
                client.disconnect()

    def command(self, device: str, command: Command) -> None:
        """At QoS 0, since one that waited out an outage could unmute long after it was meant."""
        if self._client and self._connected and device in self._kept:
            self._client.publish(f"voxgauge/{device}/command", msgspec.json.encode(command))

    def trend(self, device: str) -> Trend | None:
        with suppress(KeyError, msgspec.ValidationError):
            event = msgspec.json.decode(self._kept[device]["trend"], type=_Event)
            return msgspec.convert(event.data, Trend)
        return None

    def _connect(self) -> None:
        loop = asyncio.get_running_loop()

        def on_loop(client: Client, function: Callable[..., None], *arguments: Any) -> None:
            def call() -> None:
                if client is self._client:
                    function(*arguments)

            if client is not self._client:  # It was still dialling when the last browser left.
                client.on_disconnect = None
                client.disconnect()
                return
            with suppress(RuntimeError):  # The server has just stopped.
                loop.call_soon_threadsafe(call)

        def on_connect(client: Client, _: Any, __: Any, reason: ReasonCode, ___: Any) -> None:
            fault = f"refused the connection ({reason})" if reason.is_failure else None
            on_loop(client, self._change, fault)
            if not fault:
                client.subscribe([(topic, 0) for topic in self._topics])

        def on_message(client: Client, _: Any, message: MQTTMessage) -> None:
            if len(message.payload) <= LARGEST_MESSAGE_BYTES:
                on_loop(client, self._pass_on, message.topic, message.payload)

        # A new id each time, since on a reload the last connection may not have ended yet.
        client_id = secrets.token_hex(11)
        self._client = client = new_client(self._broker, client_id, self._login, self._tls)
        client.on_connect, client.on_message = on_connect, on_message
        client.on_connect_fail = lambda *_: on_loop(client, self._change, connection_fault())
        client.on_disconnect = lambda *_: on_loop(client, self._lose)
        client.connect_async(self._broker.host, self._broker.port, KEEPALIVE_S)
        client.loop_start()

    def _lose(self) -> None:
        self._change(self._fault or "dropped the connection")

    def _change(self, fault: str | None) -> None:
        if fault and fault != self._fault and self._device is None:  # A monitor logs its own.
            log.warning("broker %s %s; trying again", self._broker, fault)
        self._connected, self._fault, self._kept = fault is None, fault, {}
        self._tell(self._broker_event())

    def _pass_on(self, topic: str, payload: bytes) -> None:
        root, device, kind, *_ = (*topic.split("/"), "", "")
        # The embedded broker may hand over topics that only others asked for.
        if root != "voxgauge" or kind not in _KINDS or self._device not in (None, device):
            return
        crowded = device not in self._kept and len(self._kept) >= MOST_DEVICES
        if crowded or not DEVICE_ID.fullmatch(device) or not payload:
            return
        try:
            data = payload.decode() if kind == "status" else _decode_object(payload)
            event = msgspec.json.encode(_Event(kind, device, data))
        except (ValueError, RecursionError, msgspec.DecodeError):
            return
        kept = self._kept.setdefault(device, {})
        if kind in KEPT:
            kept[kind] = event
        self._tell(event)

    def _broker_event(self) -> bytes:
        state = {"address": str(self._broker), "connected": self._connected, "fault": self._fault}
        return msgspec.json.encode(_Event("broker", self._device, state | {"direct": self.direct}))

    def _tell(self, event: bytes) -> None:
        for watcher in list(self.watchers):
            watcher(event)


_decode_object = msgspec.json.Decoder(dict[str, Any]).decode
