"""The collector's loop: take messages, commit them, acknowledge them, ask for what is missing.

It holds no state of its own. After any fault it drops both connections and starts again, and the
broker repeats whatever was not acknowledged.
"""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NoReturn

import psycopg
from paho.mqtt.client import MQTTMessage

from voxgauge.fleet.database import Database, connect
from voxgauge.fleet.reports import Refusal, Report, read_report
from voxgauge.fleet.settings import CollectorSettings
from voxgauge.fleet.subscription import BrokerError, Subscription
from voxgauge.fleet.topics import parse_topic

log = logging.getLogger(__name__)

_SHORTEST_BACKOFF_S, _LONGEST_BACKOFF_S = 0.5, 15.0
_COMPLAINT_INTERVAL_S = 1.0


class Collector:
    def __init__(self, settings: CollectorSettings) -> None:
        self._settings = settings
        self._faults: set[str] = set()  # Each is logged once in an outage.
        self._backoff_s = _SHORTEST_BACKOFF_S
        self._next_complaint = 0.0

    def run(self) -> NoReturn:
        """Safe to interrupt or kill at any moment."""
        while True:
            try:
                self._collect()
            except BrokerError as error:
                fault = f"broker {self._settings.broker} {error}"
            except psycopg.Error as error:
                # The lines after the first may quote a row.
                fault = "database: " + " ".join(str(error).partition("\n")[0].split())
            if fault not in self._faults:
                self._faults.add(fault)
                log.warning("%s; trying again", fault)
            time.sleep(self._backoff_s)
            self._backoff_s = min(2 * self._backoff_s, _LONGEST_BACKOFF_S)

    def _collect(self) -> NoReturn:
        with (
            closing(connect(self._settings.database)) as connection,
            closing(Subscription(self._settings)) as subscription,
        ):
            database = Database(connection)
            subscription.open()
            self._step(subscription, database)  # A database that is full also lets one in.
            self._faults.clear()
            self._backoff_s = _SHORTEST_BACKOFF_S
            log.info("collecting from %s into %s", self._settings.broker, connection.info.dbname)
            while True:
                self._step(subscription, database)

    def _step(self, subscription: Subscription, database: Database) -> None:
        messages = subscription.take()
        reports = list(self._read(messages, subscription))
        asks, refusals = database.record(reports) if reports else ({}, [])
        subscription.acknowledge(messages)
        for device, from_seq in asks.items():
            log.info("asking %s to resend from %d", device, from_seq)
            subscription.ask_to_resend(device, from_seq)
        for report in refusals:
            if isinstance(report.content, Refusal):
                self._complain(report.device, report.content.cause)

    def _read(
        self, messages: Sequence[MQTTMessage], subscription: Subscription
    ) -> Iterator[Report]:
        for message in messages:
            if (topic := parse_topic(message.topic)) is None:
                self._complain(message.topic[:100], "that is not a device's topic")
            elif message.payload:  # An empty one only clears a retained message.
                subscription.drop_if_foreign(topic)
                yield read_report(topic, bytes(message.payload), retained=message.retain)

    def _complain(self, sender: str, cause: str) -> None:
        if time.monotonic() >= self._next_complaint:
            self._next_complaint = time.monotonic() + _COMPLAINT_INTERVAL_S
            log.warning("refused a message from %s: %s", sender, cause)
