"""The relay of `voxgauge dashboard`. It subscribes for the browsers, only while there is one.

It takes the overview's topics of every device, and the rest only of those whose page is open.
"""

import asyncio
import logging
import secrets
import ssl
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec.structs import replace
from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.reasoncodes import ReasonCode

from voxgauge.dashboard.overview import BRIEFS
from voxgauge.dashboard.relay import BrokerState, Event, Problem, Relay, Watcher
from voxgauge.messages import TOPICS
from voxgauge.mqtt.address import DEVICE_ID, Address, Login
from voxgauge.mqtt.client import (
    KEEPALIVE_S,
    BrokerClient,
    connection_fault,
    login_fault,
    new_client,
)

log = logging.getLogger(__name__)

PROBE_PATIENCE_S = 3.0
MOST_DEVICES = 1000
_LINGER_S = 3.0  # Following a link closes one socket and opens the next.
_DETAILS = [topic.leaf("+") for topic in TOPICS.values() if topic.name not in BRIEFS]
_FILTERS_A_PACKET = 8  # AWS IoT takes no more.
_REFUSED = "refused the subscription: this account needs permission to read voxgauge/#"
_HUNG_UP = "hung up on the subscription: this account may lack permission to read voxgauge/#"
_NO_ECHO = (
    "passes nothing to this account: it needs permission to read voxgauge/#"
    " and to write voxgauge/+/command"
)


class BrokerRelay(Relay):
    def __init__(self, broker: Address, login: Login | None, tls: ssl.SSLContext | None) -> None:
        super().__init__(BrokerState(address=str(broker)), None)
        self._address, self._login, self._tls = broker, login, tls
        self._client: BrokerClient | None = None
        self._probe_timer: asyncio.TimerHandle | None = None
        self._closing: asyncio.TimerHandle | None = None
        self._briefs: dict[tuple[str, str], bytes] = {}  # Events, by device and kind.
        self._followed: set[str] = set()
        self._unloaded: list[str] | None = None  # The overview's kinds, while they are loading.
        self._probe = ""

    def command(self, device: str, payload: bytes) -> bool:
        """At QoS 0, since one that waited out an outage could unmute long after it was meant."""
        if not (self._client and self._broker.connected and device in self._kept):
            return False
        self._client.publish(f"voxgauge/{device}/command", payload)
        return True

    def _adapt(self) -> None:
        if self._closing:
            self._closing.cancel()
        if not self.watchers:
            linger_s = 0 if self._broker.fault else _LINGER_S
            self._closing = asyncio.get_running_loop().call_later(linger_s, self._close)
        elif self._client is None:
            self._open()
        self._follow()

    def _replay(self, watcher: Watcher) -> None:
        if self._unloaded is not None:
            return
        if self.watchers.get(watcher):
            super()._replay(watcher)
        else:
            for event in list(self._briefs.values()):
                watcher(event)

    def _open(self) -> None:
        loop = asyncio.get_running_loop()
        # A new id each time, since on a reload the last connection may not have ended yet.
        client_id = secrets.token_hex(11)
        self._probe = f"voxgauge/{client_id}/command"
        self._client = client = new_client(self._address, client_id, self._login, self._tls)

        def on_loop(function: Callable[..., None], *arguments: Any) -> None:
            def call() -> None:
                if client is self._client:
                    function(*arguments)

            if client is not self._client:  # It was still dialling when the last browser left.
                client.on_disconnect = None
                client.disconnect()
                return
            with suppress(RuntimeError):  # The server has just stopped.
                loop.call_soon_threadsafe(call)

        def on_connect(_: Client, __: Any, ___: Any, reason: ReasonCode, ____: Any) -> None:
            if reason.is_failure:
                on_loop(self._fail, login_fault(reason), "login")
            else:
                on_loop(self._begin, client)

        def on_subscribe(
            _: Client, __: Any, ___: int, reasons: list[ReasonCode], *____: Any
        ) -> None:
            if any(reason.is_failure for reason in reasons):
                on_loop(self._lack_permission, _REFUSED)

        client.on_connect, client.on_subscribe = on_connect, on_subscribe
        client.on_unsubscribe = lambda *_: on_loop(self._load, client)
        client.on_message = lambda _, __, message: on_loop(self._take, message)
        client.on_connect_fail = lambda *_: on_loop(self._fail, connection_fault())
        client.on_disconnect = lambda *_: on_loop(self._lose, client)
        client.connect_async(self._address.host, self._address.port, KEEPALIVE_S)
        client.loop_start()

    def _close(self) -> None:
        client, self._client = self._client, None
        self._forget()
        self._broker = BrokerState(address=self._broker.address)
        if client:
            client.disconnect()

    def _forget(self) -> None:
        self._end_probe()
        self._kept, self._briefs, self._followed, self._unloaded = {}, {}, set(), None

    def _begin(self, client: Client) -> None:
        self._forget()
        self._unloaded = list(BRIEFS)
        self._broker = BrokerState(address=self._broker.address)
        self._load(client)

    def _load(self, client: Client) -> None:
        """One kind at a time, since Mosquitto drops what is past 1,000 waiting messages.

        The answer to an idle `unsubscribe` comes after a subscription's retained messages.
        Browsers wait for the whole, so that no device is judged by a part of its state.
        """
        if self._unloaded:
            client.subscribe(f"voxgauge/+/{self._unloaded.pop(0)}")
            client.unsubscribe(self._probe)
        elif self._unloaded is not None:
            self._unloaded = None
            self._change(connected=True, fault=self._broker.fault, problem=self._broker.problem)
            for watcher in list(self.watchers):
                self._replay(watcher)
            self._follow()
            if not (self._kept or self._broker.fault):
                self._ask_for_echo(client)

    def _follow(self) -> None:
        if not (self._client and self._broker.connected):
            return
        wanted = {each for each in self.watchers.values() if each and DEVICE_ID.fullmatch(each)}
        for device in wanted ^ self._followed:
            filters = [f"voxgauge/{device}/{leaf}" for leaf in _DETAILS]
            for start in range(0, len(filters), _FILTERS_A_PACKET):
                packet = filters[start:][:_FILTERS_A_PACKET]
                if device in wanted:
                    self._client.subscribe([(each, 0) for each in packet])
                else:
                    self._client.unsubscribe(packet)
            if kept := self._kept.get(device):
                self._kept[device] = {leaf: kept[leaf] for leaf in BRIEFS if leaf in kept}
        self._followed = wanted

    def _ask_for_echo(self, client: Client) -> None:
        """Mosquitto grants a subscription that its rules forbid, and then passes nothing on.

        So an empty command goes to a device that does not exist. Its echo shows that an empty
        page means no devices, and not a lack of permission. Some brokers hang up on a forbidden
        request, so it is made only if nothing has come.
        """
        client.subscribe(self._probe)
        client.publish(self._probe)
        loop = asyncio.get_running_loop()
        self._probe_timer = loop.call_later(PROBE_PATIENCE_S, self._lack_permission, _NO_ECHO)

    def _take(self, message: MQTTMessage) -> None:
        self._end_probe()
        if self._broker.fault == _NO_ECHO:
            self._change(connected=True)
        _, device, leaf = (*message.topic.split("/", 2), "", "")[:3]
        if device not in self._kept and len(self._kept) >= MOST_DEVICES:
            self._note_crowding()
        elif event := self._keep(device, leaf, bytes(message.payload)):
            if event.kind == "health" and event.data and not message.retain:
                # For a page that opens later, since the device's clock may be wrong.
                dated = event.data | {"time": datetime.now(UTC)}
                event = self._keep(device, leaf, msgspec.json.encode(dated)) or event
            event = replace(event, retained=bool(message.retain))
            if self._unloaded is None:
                self._tell(event)
            if leaf in BRIEFS:
                self._tell_overviews(device, event)

    def _tell_overviews(self, device: str, event: Event) -> None:
        if event.data is None:
            self._briefs.pop((device, event.kind), None)
            if not self._kept[device]:  # It was erased.
                del self._kept[device]
        else:
            event = replace(event, data=BRIEFS[event.kind](event.data))
            self._briefs[device, event.kind] = msgspec.json.encode(replace(event, retained=True))
        for watcher, shown in list(self.watchers.items()):
            if shown is None and self._unloaded is None:
                watcher(msgspec.json.encode(event))

    def _note_crowding(self) -> None:
        if not self._broker.crowded:
            log.warning("the broker has over %d devices, and the rest are left out", MOST_DEVICES)
            self._broker = replace(self._broker, crowded=True)
            self._tell(Event("broker", None, self._broker))

    def _end_probe(self) -> None:
        if self._probe_timer:
            self._probe_timer.cancel()
            self._probe_timer = None

    def _lack_permission(self, fault: str) -> None:
        self._end_probe()
        self._change(connected=self._unloaded is None, fault=fault, problem="permission")

    def _lose(self, client: BrokerClient) -> None:
        if self._broker.connected:
            self._fail("dropped the connection")
        elif self._unloaded is not None:  # As AWS IoT refuses a subscription.
            self._fail(_HUNG_UP, "permission")
        elif self._broker.problem != "login":
            self._fail(client.hang_up_fault())

    def _fail(self, fault: str, problem: Problem | None = None) -> None:
        self._forget()
        problem = problem or ("certificate" if "certificate" in fault else "unreachable")
        self._change(connected=False, fault=fault, problem=problem)

    def _change(
        self, *, connected: bool, fault: str | None = None, problem: Problem | None = None
    ) -> None:
        if fault and fault != self._broker.fault:
            log.warning("broker %s %s", self._address, fault)
        self._broker = replace(self._broker, connected=connected, fault=fault, problem=problem)
        self._tell(Event("broker", None, self._broker))
