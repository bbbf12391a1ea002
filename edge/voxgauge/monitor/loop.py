"""The monitor's loop: read audio, obey commands, keep summaries, publish."""

import logging
import sqlite3
import time
from collections.abc import Callable
from datetime import timedelta

from voxgauge.errors import VoxgaugeError
from voxgauge.messages import Command, Message, Summary
from voxgauge.monitor.health import HealthReporter
from voxgauge.monitor.recorder import Keeper
from voxgauge.monitor.sessions import Listener
from voxgauge.monitor.setup_tasks import SetupTasks
from voxgauge.monitor.views import View
from voxgauge.mqtt.link import Link
from voxgauge.mqtt.publisher import Publisher
from voxgauge.sources import Block, Source, pick_channel
from voxgauge.store import STORE_FILE, Origin, Store
from voxgauge.store.redating import SMALLEST_JUMP_S
from voxgauge.system.malloc import release_free_memory
from voxgauge.system.systemd import Supervisor
from voxgauge.system.wakeup import Wakeup
from voxgauge.trends import History

log = logging.getLogger(__name__)

_DELIVERY_PATIENCE_S = 3.0
_DELIVERY_POLL_S = 0.1
_TREND_REFRESH_S = 3600.0  # A trend goes stale without any new summary.
_DRAFT_INTERVAL_S = 30.0
_COMMANDS_A_TURN_S = 0.1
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
        self._keeper = Keeper(store, publisher, origin, source.clock)
        self._supervisor = Supervisor()
        self._trend_of: tuple[str | None, int] = None, 0
        self._trend_due = self._draft_due_s = 0.0
        self._stopping = False

    def stop(self) -> None:
        """Safe in a signal handler and from any thread."""
        self._stopping = True
        self._wakeup.set()

    def run(self) -> None:
        """Until `stop` or the end of the source."""
        try:
            self._emit([self._listener.state(), self._setup.status()])
            self._supervisor.ready()
            try:
                while not self._stopping and self._turn():
                    self._supervisor.progress()
            finally:
                self._finish()
        except sqlite3.DatabaseError as error:
            path = self._store.folder / STORE_FILE
            raise VoxgaugeError(f"{path}: cannot be used ({error})") from error
        if unsaved := self._keeper.unsaved:
            raise VoxgaugeError(
                f"cannot write to the store ({self._keeper.error}); summaries lost: {unsaved}"
            )

    def _turn(self) -> bool:
        """Whether the source goes on."""
        self._keep_house()
        # Later commands wait a turn, so that each follows the audio that was piped in before it.
        commands = len(self._link.inbox.commands)
        block = self._source.read(min(self._listener.wanted_s, self._view.interval_s))
        if abs(jump_s := self._source.clock.poll()) >= SMALLEST_JUMP_S:
            log.warning("the clock jumped by %+.0f s", jump_s)
        if block is None:
            return False
        samples = pick_channel(block.samples, self._channel)
        self._emit(self._listener.hear(Block(samples, block.sample_rate, block.gap_s)))
        self._emit(self._setup.advance())
        self._view.hear(samples)
        self._obey_commands(commands)
        if self._listener.offset_s >= self._draft_due_s:
            self._draft_due_s = self._listener.offset_s + _DRAFT_INTERVAL_S
            self._keeper.draft(self._listener.session_so_far())
        return True

    def _emit(self, messages: list[Message]) -> None:
        for message in messages:
            if isinstance(message, Summary):
                self._keeper.add(message)
            else:
                self._publisher.publish(message)
        for message in messages:
            self._view.show(message)

    def _obey_commands(self, count: int) -> None:
        """For a while at most, so that a flood of them cannot hold up the audio."""
        commands, deadline = self._link.inbox.commands, time.monotonic() + _COMMANDS_A_TURN_S
        for _ in range(count):
            self._obey(commands.popleft())
            if time.monotonic() > deadline:
                break
        if commands:
            self._wakeup.set()

    def _obey(self, command: Command) -> None:
        repeated = self._listener.has_obeyed(command)
        messages = [] if repeated else self._setup.obey(command)
        messages += self._listener.obey(command)
        if command.action == "reset_baseline" and not repeated:
            self._keeper.reset_baseline(messages[-1].time - _CLOCK_JITTER)
        elif command.action == "resend":
            self._publisher.resend(command.from_seq or 0)
        if self._listener.muted != self._keeper.muted:
            self._keeper.muted = self._listener.muted
            self._keeper.save()  # Whoever sees the answer can count on it after a power cut.
        self._emit(messages)

    def _keep_house(self) -> None:
        self._publisher.republish()
        self._keeper.save()
        self._refresh_trend()
        if self._health.due(self._keeper.error):
            self._report_health()

    def _report_health(self) -> None:
        health = self._health.report(self._keeper.error)
        self._emit([health])
        state = "muted" if health.muted else health.microphone
        self._supervisor.status(f"{health.source}: {state}, {health.outbox_depth} in the outbox")

    def _refresh_trend(self) -> None:
        spec = next((spec for spec in self._listener.specs.values() if spec.trend), None)
        microphone, _ = self._trend_of
        # Until a microphone has opened its name is unknown, and the one last used stands in.
        if not self._source.live or self._source.health().microphone == "listening":
            microphone = self._origin().microphone
        trend_of = microphone, self._keeper.history_changes
        if spec and (time.monotonic() >= self._trend_due or trend_of != self._trend_of):
            self._trend_due, self._trend_of = time.monotonic() + _TREND_REFRESH_S, trend_of
            try:
                self._emit([self._history.trend(spec.name, spec.version, microphone)])
            except VoxgaugeError as error:
                log.error("cannot work out the trend: %s", error)
            release_free_memory()

    def _finish(self) -> None:
        self._supervisor.stopping()
        self._emit([*self._setup.stop(), *self._listener.finish()])
        self._keeper.save(last_chance=True)
        self._keep_house()
        self._deliver_rest()
        self._report_health()

    def _deliver_rest(self) -> None:
        """An import waits for as long as the broker keeps taking summaries; a stop does not."""
        depth = self._store.outbox_depth()
        deadline = time.monotonic() + _DELIVERY_PATIENCE_S
        while not self._publisher.idle and time.monotonic() < deadline:
            if self._stopping and not self._link.connected:
                break
            self._wakeup.wait(_DELIVERY_POLL_S)
            self._publisher.republish()
            self._keeper.save()
            before, depth = depth, self._store.outbox_depth()
            if depth < before and not self._stopping:
                deadline = time.monotonic() + _DELIVERY_PATIENCE_S
        if depth:
            log.warning("summaries left in the outbox for the next run: %d", depth)
