"""One connection to the broker, in a persistent session, driven by the caller's thread.

It never reconnects, so an acknowledgement cannot reach a later connection, where the same number
may stand for another message.
"""

import time
from collections.abc import Iterable
from typing import Any

import msgspec
from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.reasoncodes import ReasonCode

from voxgauge.fleet.settings import CollectorSettings
from voxgauge.fleet.topics import Topic, command_topic, subscriptions
from voxgauge.mqtt.client import (
    KEEPALIVE_S,
    connection_fault,
    login_fault,
    new_client,
)

_LARGEST_BATCH = 500
_QUIET_S = 0.01  # A pause this long ends a batch.
_LONGEST_BATCH_S = 0.25
_FILTERS_A_PACKET = 8  # AWS IoT closes the connection on more.


class BrokerError(Exception):
    """Its text continues "the broker ..."."""


def _in_packets(roots: Iterable[str]) -> list[list[str]]:
    filters = subscriptions(roots)
    return [
        filters[at : at + _FILTERS_A_PACKET] for at in range(0, len(filters), _FILTERS_A_PACKET)
    ]


class Subscription:
    def __init__(self, settings: CollectorSettings) -> None:
        self._address, self._roots = settings.broker, settings.roots
        self._inbox: list[MQTTMessage] = []
        self._dropped_roots: set[str] = set()
        self._unconfirmed: set[int | None] = set()
        self._refusal: str | None = None
        self._fault: str | None = None
        self._client = client = new_client(
            settings.broker,
            settings.client_id,
            settings.login,
            settings.tls,
            clean_session=False,
            manual_ack=True,
        )
        client.on_connect, client.on_subscribe = self._on_connect, self._on_subscribe
        client.on_message = lambda _, __, message: self._inbox.append(message)

    def open(self) -> None:
        try:
            self._client.connect(self._address.host, self._address.port, KEEPALIVE_S)
        except OSError as error:
            raise BrokerError(connection_fault()) from error
        while not self._client.is_connected():
            self._turn(1)
        self._fault = "dropped the connection (it stopped, or two copies share a login or an id)"
        # All at QoS 1: at QoS 0 `health` would overtake the summaries that it counts.
        for filters in _in_packets(self._roots):
            _, message_id = self._client.subscribe([(each, 1) for each in filters])
            self._unconfirmed.add(message_id)
        while self._unconfirmed:
            self._turn(1)

    def close(self) -> None:
        self._client.disconnect()

    def take(self) -> list[MQTTMessage]:
        """What arrives in the next moment, in order, or nothing."""
        if not self._inbox:
            self._turn(_LONGEST_BATCH_S)
        deadline, count = time.monotonic() + _LONGEST_BATCH_S, 0
        while count < len(self._inbox) < _LARGEST_BATCH and time.monotonic() < deadline:
            count = len(self._inbox)
            self._turn(_QUIET_S)
        messages, self._inbox = self._inbox, []
        return messages

    def acknowledge(self, messages: Iterable[MQTTMessage]) -> None:
        for message in messages:
            self._client.ack(message.mid, message.qos)

    def ask_to_resend(self, device: str, from_seq: int) -> None:
        # The request is repeated until it is met, so QoS 0 will do.
        command = {"action": "resend", "from_seq": from_seq}
        self._client.publish(command_topic(device), msgspec.json.encode(command))

    def drop_if_foreign(self, topic: Topic) -> None:
        """The session keeps the filters of earlier runs, which show only by what they deliver."""
        roots = topic.roots
        if roots.isdisjoint(self._roots) and not roots <= self._dropped_roots:
            self._dropped_roots |= roots
            for filters in _in_packets(roots):
                self._client.unsubscribe(filters)

    def _turn(self, timeout_s: float) -> None:
        failed = self._client.loop(timeout_s)
        if failed or self._refusal:
            raise BrokerError(self._refusal or self._fault or self._client.hang_up_fault())

    def _on_connect(self, _: Client, __: Any, ___: Any, reason: ReasonCode, ____: Any) -> None:
        if reason.is_failure:
            self._refusal = login_fault(reason)

    def _on_subscribe(
        self, _: Client, __: Any, message_id: int, reasons: list[ReasonCode], ___: Any
    ) -> None:
        self._unconfirmed.discard(message_id)
        if any(reason.is_failure for reason in reasons):
            self._refusal = "refused a subscription; check its access rules"
