"""The monitor's loop: read audio, obey commands, keep summaries, publish."""

import logging
import sqlite3
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

import msgspec

from voxgauge.health import HealthReporter
from voxgauge.listener import Listener
from voxgauge.messages import Command, Message, Summary
from voxgauge.mqtt.link import LARGEST_COMMAND_BYTES, Link
from voxgauge.mqtt.publisher import Publisher
from voxgauge.sources import Block, Source, pick_channel
from voxgauge.store import Store
from voxgauge.trend import current_trend
from voxgauge.views import View
from voxgauge.wakeup import Wakeup

log = logging.getLogger(__name__)

_DELIVERY_PATIENCE_S = 3.0
_TREND_REFRESH_S = 3600.0  # A trend goes stale without any new summary.
_COMPLAINT_INTERVAL_S = 1.0
_MOST_UNSAVED = 10_000


class Monitor:
    """Runs on one thread. Other threads reach it only through `stop` and the link's queues."""

    def __init__(
        self,
        *,
        source: Source,
        listener: Listener,
        store: Store,
        link: Link,
        publisher: Publisher,
        view: View,
        wakeup: Wakeup,
        channel: int | None = None,
    ) -> None:
        self._source, self._listener, self._store, self._view = source, listener, store, view
        self._link, self._publisher, self._wakeup, self._channel = link, publisher, wakeup, channel
        self._health = HealthReporter(source, listener, store)
        self._unsaved: deque[Summary] = deque(maxlen=_MOST_UNSAVED)
        self._store_error: str | None = None
        self._trend_due = self._next_complaint = 0.0
        self._stopping = False

    def stop(self) -> None:
        """Safe in a signal handler and from any thread."""
        self._stopping = True
        self._wakeup.set()

    def run(self) -> None:
        """Until `stop` or the end of the source."""
        self._emit([self._listener.state()])
        try:
            while not self._stopping:
                self._keep_house()
                block = self._source.read(min(self._listener.wanted_s, self._view.interval_s))
                if block is None:
                    break
                samples = pick_channel(block.samples, self._channel)
                self._emit(self._listener.hear(Block(samples, block.sample_rate, block.gap_s)))
                self._view.hear(samples)
                for _ in range(len(self._link.commands)):
                    self._obey(self._link.commands.popleft())
        finally:
            self._emit(self._listener.finish())
            self._keep_house()
            self._deliver_rest()
            self._emit([self._health.report(self._store_error)])

    def _emit(self, messages: list[Message]) -> None:
        for message in messages:
            if isinstance(message, Summary):
                self._unsaved.append(message)
            else:
                self._publisher.publish(message)
        for message in messages:
            self._view.show(message)

    def _obey(self, payload: bytes) -> None:
        try:
            if len(payload) > LARGEST_COMMAND_BYTES:
                raise ValueError(f"it is over {LARGEST_COMMAND_BYTES} bytes")
            command = msgspec.json.decode(payload, type=Command)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            if time.monotonic() >= self._next_complaint:
                self._next_complaint = time.monotonic() + _COMPLAINT_INTERVAL_S
                log.warning("ignored a command: %s", error)
            return
        messages = self._listener.obey(command)
        with self._surviving_disk_faults():
            if self._listener.muted != self._store.muted:
                self._store.muted = self._listener.muted
            if command.action == "resend":
                self._publisher.resend(command.from_seq or 0)
        self._emit(messages)

    def _keep_house(self) -> None:
        with self._surviving_disk_faults():
            if self._unsaved:
                source = self._source
                self._store.add(self._unsaved, source=source.name, recorded=not source.live)
                self._unsaved.clear()
                self._store_error, self._trend_due = None, 0.0
                self._publisher.outbox_changed()
        with self._surviving_disk_faults():
            self._publisher.pump()
            spec = next(iter(self._listener.specs.values()))
            if spec.trend and time.monotonic() >= self._trend_due:
                self._trend_due = time.monotonic() + _TREND_REFRESH_S
                self._emit([current_trend(self._store, spec, datetime.now(UTC))])
            if self._health.due(self._store_error):
                self._emit([self._health.report(self._store_error)])

    def _deliver_rest(self) -> None:
        """An import waits for as long as the broker keeps taking summaries; a stop does not."""
        depth = self._store.outbox_depth()
        deadline = time.monotonic() + _DELIVERY_PATIENCE_S
        while not self._publisher.idle and time.monotonic() < deadline:
            if self._stopping and not self._link.connected:
                break
            self._wakeup.wait(deadline - time.monotonic())
            with self._surviving_disk_faults():
                self._publisher.pump()
            before, depth = depth, self._store.outbox_depth()
            if depth < before and not self._stopping:
                deadline = time.monotonic() + _DELIVERY_PATIENCE_S
        if depth:
            log.warning("summaries left in the outbox for the next run: %d", depth)

    @contextmanager
    def _surviving_disk_faults(self) -> Iterator[None]:
        """On a full disk scores go on, and summaries wait in memory."""
        try:
            yield
        except sqlite3.OperationalError as error:
            if str(error) != self._store_error:
                log.error("cannot write to the store: %s", error)
            self._store_error = str(error)
