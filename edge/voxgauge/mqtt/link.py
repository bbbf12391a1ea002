"""One connection to a broker. paho's thread alone reconnects, and no sender waits for it."""

import logging
import ssl
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from paho.mqtt.client import Client, MQTTMessage, MQTTMessageInfo
from paho.mqtt.enums import MQTTErrorCode
from paho.mqtt.reasoncodes import ReasonCode

from voxgauge.mqtt.address import Address, Login
from voxgauge.mqtt.client import (
    KEEPALIVE_S,
    LONGEST_BACKOFF_S,
    connection_fault,
    login_fault,
    new_client,
)
from voxgauge.system.wakeup import Wakeup

log = logging.getLogger(__name__)

_MOST_UNACKNOWLEDGED = 512
_PATIENCE_S = 3.0
_MOST_UNSENT = 256
# A broker drops a client when another connects with its id, and then the two take turns.
_BRIEF_CONNECTION_S = 2 * LONGEST_BACKOFF_S
_BRIEF_CONNECTIONS_OF_A_CLASH = 5


class Link:
    """Owns `status` and the subscription to `command`. The device's topics begin `prefix`.

    `wakeup` is set when the outbox can move on. The callbacks run on paho's thread.
    """

    def __init__(
        self,
        address: Address,
        wakeup: Wakeup,
        *,
        prefix: str,
        client_id: str,
        login: Login | None = None,
        tls: ssl.SSLContext | None = None,
        birth_topic: str | None = None,
        on_command: Callable[[bytes | bytearray], None] = lambda _: None,
    ) -> None:
        self._address, self._wakeup, self._prefix = address, wakeup, prefix
        self._birth_topic, self._on_command = birth_topic, on_command
        # After each connection, and when `birth_topic`, a full topic, says `online`.
        self.on_restart: Callable[[], None] = lambda: None
        self.on_change: Callable[[], None] = lambda: None  # Of `connected` or `fault`.
        self.connected = False
        self.fault: str | None = None  # Continues "the broker ...".
        # While it is set, `acknowledged` gets the id of each message that has gone.
        self.watching = False
        self.acknowledged: deque[int] = deque(maxlen=1 << 16)
        self._tried, self._closed = threading.Event(), threading.Event()
        self._closing = self._answered = False
        self._faults: set[str] = set()
        self._brief_connections = 0
        self._unsent: deque[MQTTMessageInfo] = deque(maxlen=_MOST_UNSENT)
        self._connected_at = 0.0
        self._client = client = new_client(address, client_id, login, tls)
        client.will_set(f"{prefix}/status", "offline", qos=1, retain=True)
        client.max_queued_messages_set(_MOST_UNACKNOWLEDGED)
        client.on_connect, client.on_connect_fail = self._on_connect, self._on_connect_fail
        client.on_disconnect, client.on_message = self._on_disconnect, self._on_message
        client.on_publish, client.on_subscribe = self._on_publish, self._on_subscribe

    def open(self) -> None:
        """Waits briefly for the first attempt, so that a recording's first scores are not lost."""
        self._client.connect_async(self._address.host, self._address.port, KEEPALIVE_S)
        self._client.loop_start()
        self._tried.wait(_PATIENCE_S)

    def close(self, status: str) -> None:
        self._closing = True
        was_connected = self.connected
        if was_connected:
            with suppress(RuntimeError, ValueError):  # The connection went, and the will speaks.
                last = self._client.publish(f"{self._prefix}/status", status, qos=1, retain=True)
                last.wait_for_publish(_PATIENCE_S)
        self._client.disconnect()
        if was_connected:
            self._closed.wait(1)

    def send_once(self, full_topic: str, payload: bytes, *, patient: bool) -> None:
        """QoS 0. Behind a backlog it is dropped, unless the sender is `patient` and waits."""
        unsent = self._unsent
        if not self.connected:
            return
        if len(unsent) == _MOST_UNSENT:
            with suppress(RuntimeError, ValueError):  # The connection went.
                if patient:
                    unsent[0].wait_for_publish(KEEPALIVE_S)
                if not unsent[0].is_published():
                    return
        unsent.append(self._client.publish(full_topic, payload))

    def topic(self, name: str) -> str:
        return f"{self._prefix}/{name}"

    def send(self, full_topic: str, payload: bytes, *, retain: bool = False) -> int | None:
        """QoS 1. Returns the message's id, or None if it must be offered again later."""
        if not self.connected:
            return None
        info = self._client.publish(full_topic, payload, qos=1, retain=retain)
        return None if info.rc == MQTTErrorCode.MQTT_ERR_QUEUE_SIZE else info.mid

    def _on_connect(self, client: Client, _: Any, __: Any, reason: ReasonCode, ___: Any) -> None:
        self._answered = True
        if reason.is_failure:
            self._report(login_fault(reason))
            return
        topics = [self.topic("command"), self._birth_topic]
        client.subscribe([(topic, 1) for topic in topics if topic])

    def _on_subscribe(
        self, client: Client, _: Any, __: Any, reasons: list[ReasonCode], ___: Any
    ) -> None:
        """By now paho has repeated what the last connection cut off, so nothing old follows."""
        client.publish(f"{self._prefix}/status", "online", qos=1, retain=True)
        if not self._clashing:
            log.info("connected to %s", self._address)
            self._faults.clear()
            if reasons[0].is_failure:
                log.warning("broker %s refused the subscription to commands", self._address)
        self._connected_at = time.monotonic()
        self.connected, self.fault = True, None
        self.on_restart()
        self.on_change()
        self._tried.set()
        self._wakeup.set()

    def _on_connect_fail(self, *_: Any) -> None:
        self._count_brief_connections(0)
        self._report(connection_fault())

    def _on_disconnect(self, *_: Any) -> None:
        was_connected, self.connected = self.connected, False
        self._unsent = deque(maxlen=_MOST_UNSENT)
        if self._closing:
            self._closed.set()
        elif was_connected:
            brief = time.monotonic() - self._connected_at < _BRIEF_CONNECTION_S
            self._count_brief_connections(self._brief_connections + 1 if brief else 0)
            self._report(
                "keeps dropping the connection, as when another device has the same id"
                if self._clashing
                else "dropped the connection"
            )
        elif not self._answered:
            self._report(self._client.hang_up_fault())
        self._answered = False

    def _on_message(self, _: Client, __: Any, message: MQTTMessage) -> None:
        # A broker marks a retained command only when it replays it, so such a one is old.
        if message.topic == f"{self._prefix}/command" and message.payload and not message.retain:
            self._on_command(message.payload)
        elif (message.topic, message.payload) == (self._birth_topic, b"online"):
            self.on_restart()

    def _on_publish(self, _: Client, __: Any, message_id: int, *___: Any) -> None:
        if self.watching:
            self.acknowledged.append(message_id)
            self._wakeup.set()

    @property
    def _clashing(self) -> bool:
        return self._brief_connections >= _BRIEF_CONNECTIONS_OF_A_CLASH

    def _count_brief_connections(self, count: int) -> None:
        """Each turn of a clash republishes everything, so those come as seldom as they can."""
        was_clashing, self._brief_connections = self._clashing, count
        if self._clashing != was_clashing:
            shortest_s = LONGEST_BACKOFF_S if self._clashing else 1
            self._client.reconnect_delay_set(shortest_s, LONGEST_BACKOFF_S)

    def _report(self, fault: str) -> None:
        """Each cause is logged once in an outage, however many attempts it takes."""
        if fault not in self._faults:
            self._faults.add(fault)
            log.warning("broker %s %s; trying again", self._address, fault)
        self.fault = fault
        self.on_change()
        self._tried.set()
