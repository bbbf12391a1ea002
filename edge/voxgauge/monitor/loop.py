"""The audio loop. It reads the source and emits messages, and waits for no disk or network."""

import logging
import math
import time
from collections.abc import Iterable

import numpy as np

from voxgauge.errors import AudioError, VoxgaugeError
from voxgauge.messages import InputLevel, Message, Summary
from voxgauge.monitor.dispatcher import Dispatcher
from voxgauge.monitor.health import HealthReporter
from voxgauge.monitor.receivers import Receiver
from voxgauge.monitor.recorder import Recorder
from voxgauge.mqtt.inbox import Inbox
from voxgauge.resample import as_floats
from voxgauge.sources import Block, Source, pick_channel
from voxgauge.store.redating import SMALLEST_JUMP_S
from voxgauge.system.systemd import Supervisor
from voxgauge.system.wakeup import Wakeup

log = logging.getLogger(__name__)

_COMMANDS_A_TURN_S = 0.1
_SOONEST_DRAFT_S, _LATEST_DRAFT_S = 5.0, 30.0
_LOST = ("missing", "busy", "stalled")
# A rig may pipe audio in only while it plays, so a pipe must be quiet for long to count as lost.
_PIPE_PATIENCE_S = 25.0
# A microphone's blocks and its clock's slack can account for less than this.
_OVERDUE_S = 0.75


class Loop:
    """Runs on one thread. Other threads reach it only through `stop` and the inbox.

    `level_every_s` is how often a receiver wants the input's level. With `follows_names`, a
    microphone takes over the history of its former names.
    """

    def __init__(
        self,
        *,
        source: Source,
        dispatcher: Dispatcher,
        recorder: Recorder,
        receiver: Receiver,
        inbox: Inbox,
        wakeup: Wakeup,
        channel: int | None = None,
        piped: bool = False,
        follows_names: bool = True,
        level_every_s: float = math.inf,
    ) -> None:
        self._source, self._dispatcher, self._sessions = source, dispatcher, dispatcher.sessions
        self._recorder, self._receiver, self._inbox = recorder, receiver, inbox
        self._wakeup, self._channel, self._piped = wakeup, channel, piped
        self._level_every_s, self._follows_names = level_every_s, follows_names
        self._health = HealthReporter(source, dispatcher, recorder)
        self._supervisor = Supervisor()
        self._session: str | None = None
        self._draft_due_s = self._level_due_at = self._heard_at = 0.0
        self._changes_followed = 0
        self._stopping = False

    def stop(self) -> None:
        """Safe in a signal handler and from any thread."""
        self._stopping = True
        self._recorder.hurry()
        self._wakeup.set()

    def run(self) -> None:
        """Until `stop` or the end of the source."""
        self._emit(self._dispatcher.begin())
        self._recorder.start()
        self._supervisor.ready()
        ran_out = misread = False
        try:
            while not (self._stopping or ran_out):
                ran_out = not self._turn()
                self._supervisor.progress()
        except AudioError:
            misread = True
            raise
        finally:
            self._supervisor.stopping()
            try:
                last = self._dispatcher.finish("input" if ran_out else "shutdown")
                # The audio before such an error, as of a wrong format, would get a wrong score.
                self._emit(each for each in last if not (misread and isinstance(each, Summary)))
            finally:
                self._recorder.close()
            self._report_health()
        if lost := self._recorder.lost:
            cause = self._recorder.error or "for too long"
            raise VoxgaugeError(f"cannot write to the store ({cause}); summaries lost: {lost}")

    def _turn(self) -> bool:
        """Whether the source goes on."""
        if self._health.due():
            self._report_health()
        # Later commands wait a turn, so that each follows the audio that was piped in before it.
        commands = len(self._inbox.commands)
        self._source.follow_closely(self._dispatcher.attentive)
        block = self._source.read(min(self._sessions.wanted_s, self._level_every_s))
        if abs(jump_s := self._source.clock.poll()) >= SMALLEST_JUMP_S:
            log.warning("the clock jumped by %+.0f s", jump_s)
        if block is None:
            return False
        block = Block(pick_channel(block.samples, self._channel), block.sample_rate, block.gap_s)
        self._watch_microphone()
        self._emit(self._dispatcher.hear(block, self._overdue_s(block) if commands else 0.0))
        self._meter(block.samples)
        self._obey_commands(commands)
        self._draft()
        self._follow_imports()
        return True

    def _emit(self, messages: Iterable[Message]) -> None:
        for message in messages:
            if type(message) is Summary:  # The receivers get it from the recorder, once stored.
                self._recorder.add(message)
            else:
                self._receiver.receive(message)

    def _obey_commands(self, count: int) -> None:
        """For a while at most, so that a flood of them cannot hold up the audio."""
        inbox, deadline = self._inbox, time.monotonic() + _COMMANDS_A_TURN_S
        for _ in range(len(inbox.malformed)):
            self._emit(self._dispatcher.obey(inbox.malformed.popleft()))
        for _ in range(count):
            messages = self._dispatcher.obey(inbox.commands.popleft())
            self._source.follow_closely(self._dispatcher.attentive)  # Before the answer goes.
            self._emit(messages)
            if time.monotonic() > deadline:
                break
        if inbox.commands:
            self._wakeup.set()

    def _watch_microphone(self) -> None:
        if self._follows_names and self._source.former_names:
            self._follows_names = False
            for old in self._source.former_names:
                self._dispatcher.rename_microphone(old, self._source.name)
        if self._sessions.session is None:
            return
        if self._source.health().microphone not in _LOST:
            self._heard_at = time.monotonic()
        elif not self._piped or time.monotonic() - self._heard_at >= _PIPE_PATIENCE_S:
            self._emit(self._dispatcher.lose_microphone())

    def _overdue_s(self, block: Block) -> float:
        """A microphone takes seconds to count as stalled, and a `stop` may come sooner."""
        source = self._source
        if self._piped or not source.live:
            return 0.0
        heard_s = self._sessions.offset_s + block.gap_s + len(block.samples) / block.sample_rate
        now = source.clock.date(source.clock.steady())
        overdue_s = (now - source.time_at(heard_s)).total_seconds()
        return overdue_s if overdue_s > _OVERDUE_S else 0.0

    def _draft(self) -> None:
        """From a session's first moment, so that even a short trial cannot vanish in a crash."""
        sessions = self._sessions
        if (session := sessions.session) is None:
            return
        if session.id != self._session:
            self._session, self._draft_due_s, self._heard_at = session.id, 0.0, time.monotonic()
        if (elapsed_s := sessions.elapsed_s) >= self._draft_due_s:
            self._draft_due_s = elapsed_s + min(max(elapsed_s, _SOONEST_DRAFT_S), _LATEST_DRAFT_S)
            self._recorder.draft(sessions.so_far())

    def _follow_imports(self) -> None:
        changes = self._recorder.changes_elsewhere
        if changes != self._changes_followed and self._sessions.session is None:
            self._changes_followed = changes
            self._dispatcher.reload_profile()

    def _meter(self, samples: np.ndarray) -> None:
        wanted = self._level_every_s < math.inf and time.monotonic() >= self._level_due_at
        if wanted and len(samples):
            self._level_due_at = time.monotonic() + self._level_every_s / 2
            power = float(as_floats(samples).var(axis=0).max())
            now = self._source.time_at(self._sessions.offset_s)
            self._emit([InputLevel(time=now, level_dbfs=10 * math.log10(power or 1e-30))])

    def _report_health(self) -> None:
        self._dispatcher.mute.retry()
        health = self._health.report()
        self._emit([health])
        state = "muted" if health.muted else health.microphone
        self._supervisor.status(f"{health.source}: {state}, {health.outbox_depth} in the outbox")
