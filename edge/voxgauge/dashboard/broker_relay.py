"""The relay of `voxgauge dashboard`. It subscribes for the browsers, only while there is one."""

import asyncio
import logging
import secrets
import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.reasoncodes import ReasonCode

from voxgauge.dashboard.relay import BrokerState, Event, Problem, Relay
from voxgauge.messages import TOPICS
from voxgauge.mqtt.address import Address, Login
from voxgauge.mqtt.client import (
    KEEPALIVE_S,
    BrokerClient,
    connection_fault,
    login_fault,
    new_client,
)

log = logging.getLogger(__name__)

PROBE_PATIENCE_S = 3.0
_FILTERS = [
    "voxgauge/+/status",
    *(f"voxgauge/+/{topic.leaf('+')}" for topic in TOPICS.values()),
]
_FILTERS_A_PACKET = 8  # AWS IoT takes no more.
_REFUSED = "refused the subscription: this account needs permission to read voxgauge/#"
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

    def command(self, device: str, payload: bytes) -> bool:
        """At QoS 0, since one that waited out an outage could unmute long after it was meant."""
        if not (self._client and self._broker.connected and device in self._kept):
            return False
        self._client.publish(f"voxgauge/{device}/command", payload)
        return True

    def _open(self) -> None:
        loop = asyncio.get_running_loop()
        # A new id each time, since on a reload the last connection may not have ended yet.
        client_id = secrets.token_hex(11)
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
                on_loop(self._subscribe, client, f"voxgauge/{client_id}/command")

        def on_subscribe(
            _: Client, __: Any, ___: int, reasons: list[ReasonCode], *____: Any
        ) -> None:
            if any(reason.is_failure for reason in reasons):
                on_loop(self._lack_permission, _REFUSED)

        client.on_connect, client.on_subscribe = on_connect, on_subscribe
        client.on_message = lambda _, __, message: on_loop(self._take, message)
        client.on_connect_fail = lambda *_: on_loop(self._fail, connection_fault())
        client.on_disconnect = lambda *_: on_loop(self._lose, client)
        client.connect_async(self._address.host, self._address.port, KEEPALIVE_S)
        client.loop_start()

    def _close(self) -> None:
        client, self._client = self._client, None
        self._end_probe()
        self._broker = BrokerState(address=self._broker.address)
        if client:
            client.disconnect()

    def _subscribe(self, client: Client, probe: str) -> None:
        """Mosquitto grants a subscription that its rules forbid, and then passes nothing on.

        So an empty command goes to a device that does not exist. Its echo shows that an empty
        page means no devices, and not a lack of permission.
        """
        self._kept = {}
        self._change(connected=True)
        for start in range(0, len(_FILTERS), _FILTERS_A_PACKET):
            client.subscribe([(each, 0) for each in _FILTERS[start:][:_FILTERS_A_PACKET]])
        loop = asyncio.get_running_loop()

        def ask() -> None:
            client.subscribe(probe)
            client.publish(probe)
            self._probe_timer = loop.call_later(PROBE_PATIENCE_S, self._lack_permission, _NO_ECHO)

        # Some brokers hang up on a forbidden request, so it is made only if nothing has come.
        self._end_probe()
        self._probe_timer = loop.call_later(PROBE_PATIENCE_S / 3, ask)

    def _take(self, message: MQTTMessage) -> None:
        self._end_probe()
        if self._broker.fault == _NO_ECHO:
            self._change(connected=True)
        _, device, leaf = (*message.topic.split("/", 2), "", "")[:3]
        self._pass_on(device, leaf, bytes(message.payload), retained=message.retain)

    def _end_probe(self) -> None:
        if self._probe_timer:
            self._probe_timer.cancel()
            self._probe_timer = None

    def _lack_permission(self, fault: str) -> None:
        self._end_probe()
        self._change(connected=True, fault=fault, problem="permission")

    def _lose(self, client: BrokerClient) -> None:
        if self._broker.connected:
            self._fail("dropped the connection")
        elif self._broker.problem != "login":
            self._fail(client.hang_up_fault())

    def _fail(self, fault: str, problem: Problem | None = None) -> None:
        self._end_probe()
        self._kept = {}
        problem = problem or ("certificate" if "certificate" in fault else "unreachable")
        self._change(connected=False, fault=fault, problem=problem)

    def _change(
        self, *, connected: bool, fault: str | None = None, problem: Problem | None = None
    ) -> None:
        if fault and fault != self._broker.fault:
            log.warning("broker %s %s", self._address, fault)
        address = self._broker.address
        self._broker = BrokerState(
            address=address, connected=connected, fault=fault, problem=problem
        )
        self._tell(Event("broker", None, self._broker))
