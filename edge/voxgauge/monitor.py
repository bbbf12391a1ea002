"""The monitor's loop: read audio, obey commands, keep summaries, publish."""

import logging
import sqlite3
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

import msgspec

from voxgauge.errors import VoxgaugeError
from voxgauge.health import HealthReporter
from voxgauge.heap import release_free_memory
from voxgauge.listener import Listener
from voxgauge.messages import Command, Message, Summary
from voxgauge.mqtt.link import LARGEST_COMMAND_BYTES, Link
from voxgauge.mqtt.publisher import Publisher
from voxgauge.setup_tasks import SetupTasks
from voxgauge.sources import Block, Source, pick_channel
from voxgauge.store import Origin, Store
from voxgauge.trends import History
from voxgauge.views import View
from voxgauge.wakeup import Wakeup

log = logging.getLogger(__name__)

_DELIVERY_PATIENCE_S = 3.0
_TREND_REFRESH_S = 3600.0  # A trend goes stale without any new summary.
_COMPLAINT_INTERVAL_S = 1.0
_MOST_UNSAVED = 10_000
# The minute that a reset begins must not be dated a moment before it.
_CLOCK_JITTER = timedelta(milliseconds=50)


class Monitor:
    """Runs on one thread. Other threads reach it only through `stop` and the link's queues."""

    def __init__(
        self,
        *,
        source: Source,
        origin: Callable[[], Origin],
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
        self._origin, self._history = origin, History(store.folder)
        self._setup = SetupTasks(listener, store.folder, lambda: origin().microphone)
        self._health = HealthReporter(source, listener, store)
        self._unsaved: deque[Summary] = deque(maxlen=_MOST_UNSAVED)
        self._unsaved_reset: datetime | None = None
        self._trend_microphone: str | None = None
        self._store_error: str | None = None
        self._trend_due = self._next_complaint = 0.0
        self._stopping = False

    def stop(self) -> None:
        """Safe in a signal handler and from any thread."""
        self._stopping = True
        self._wakeup.set()

    def run(self) -> None:
        """Until `stop` or the end of the source."""
        self._emit([self._listener.state(), self._setup.status()])
        try:
            while not self._stopping:
                self._keep_house()
                block = self._source.read(min(self._listener.wanted_s, self._view.interval_s))
                if block is None:
                    break
                samples = pick_channel(block.samples, self._channel)
                self._emit(self._listener.hear(Block(samples, block.sample_rate, block.gap_s)))
                self._emit(self._setup.advance())
                self._view.hear(samples)
                for _ in range(len(self._link.commands)):
                    self._obey(self._link.commands.popleft())
        finally:
            self._emit([*self._setup.stop(), *self._listener.finish()])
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
        repeated = self._listener.has_obeyed(command)
        messages = [] if repeated else self._setup.obey(command)
        messages += self._listener.obey(command)
        if command.action == "reset_baseline" and not repeated:
            self._unsaved_reset = messages[-1].time - _CLOCK_JITTER
        with self._surviving_disk_faults():
            if self._listener.muted != self._store.muted:
                self._store.muted = self._listener.muted
            if command.action == "resend":
                self._publisher.resend(command.from_seq or 0)
        self._emit(messages)

    def _keep_house(self) -> None:
        with self._surviving_disk_faults():
            if self._unsaved:
                self._store.add(self._unsaved, self._origin())
                self._unsaved.clear()
                self._store_error, self._trend_due = None, 0.0
                self._publisher.outbox_changed()
            if self._unsaved_reset:
                self._store.reset_baseline(self._unsaved_reset)
                self._unsaved_reset, self._store_error, self._trend_due = None, None, 0.0
        with self._surviving_disk_faults():
            self._publisher.pump()
            self._refresh_trend()
            if self._health.due(self._store_error):
                self._emit([self._health.report(self._store_error)])

    def _refresh_trend(self) -> None:
        spec = next(iter(self._listener.specs.values()))
        # Until a microphone has opened its name is unknown, and the one last used stands in.
        known = not self._source.live or self._source.health().microphone == "listening"
        microphone = self._origin().microphone if known else self._trend_microphone
        if spec.trend and (
            time.monotonic() >= self._trend_due or microphone != self._trend_microphone
        ):
            self._trend_due, self._trend_microphone = (
                time.monotonic() + _TREND_REFRESH_S,
                microphone,
            )
            try:
                self._emit([self._history.trend(spec.name, spec.version, microphone)])
            except VoxgaugeError as error:
                log.error("cannot work out the trend: %s", error)
            release_free_memory()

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
