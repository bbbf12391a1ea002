"""Obeys every command, and owns the session, mute and set-up."""

from collections.abc import Iterator
from concurrent.futures import Future
from datetime import datetime
from functools import partial
from typing import Protocol

from msgspec.structs import asdict, replace

from voxgauge.errors import SettingsError, VoxgaugeError
from voxgauge.messages import (
    Command,
    CommandId,
    Ending,
    Malformed,
    Message,
    ReferenceList,
    SessionResult,
    SessionState,
    Summary,
)
from voxgauge.monitor.errands import Errands
from voxgauge.monitor.history_commands import HISTORY_ACTIONS
from voxgauge.monitor.mute import MuteSwitch
from voxgauge.monitor.reference_trials import ReferenceTrials
from voxgauge.monitor.sessions import Sessions
from voxgauge.monitor.setup_tasks import SetupTasks
from voxgauge.results import Rating
from voxgauge.sources import Block

_REMEMBERED_COMMANDS = 4096


class Record(Protocol):
    """The recorder, as far as commands concern it. No call waits."""

    def resend(self, from_seq: int) -> None: ...

    def rename_microphone(self, old: str, new: str) -> None: ...

    def obey(self, command: Command, time: datetime) -> Future[None]: ...


class Dispatcher:
    """Use it on the audio loop's thread. Each method returns the messages that follow from it."""

    def __init__(
        self,
        sessions: Sessions,
        setup: SetupTasks,
        mute: MuteSwitch,
        record: Record,
        errands: Errands,
        trials: ReferenceTrials | None = None,
    ) -> None:
        self.sessions, self.mute = sessions, mute
        self._setup, self._record, self._errands = setup, record, errands
        self._trials = trials
        if trials:
            sessions.on_trial_audio = trials.hear
        # None while the recorder works on it.
        self._answers: dict[CommandId, SessionState | None] = {}

    @property
    def attentive(self) -> bool:
        """Whether somebody is waiting for what is heard, or a trial may start at any sample."""
        return self.sessions.rig or self.sessions.session is not None or self._setup.listening

    def begin(self) -> list[Message]:
        return [self._state(), self._setup.status()]

    def hear(self, block: Block, overdue_s: float = 0.0) -> list[Message]:
        messages = self.sessions.hear(block, muted=self.mute.muted, overdue_s=overdue_s)
        return self._completed([*messages, *self._setup.advance()]) + self._errands.collect()

    def rename_microphone(self, old: str, new: str) -> None:
        """Its baselines and its calibration carry on."""
        self._record.rename_microphone(old, new)
        self._setup.rename_microphone(old, new)

    def reload_profile(self) -> None:
        self._setup.reload()

    def lose_microphone(self) -> list[Message]:
        return self._completed([*self.sessions.end("microphone"), self._state("microphone")])

    def finish(self, ended_by: Ending) -> list[Message]:
        last = ended_by if self.sessions.session else None
        messages = [*self._setup.stop(), *self.sessions.end(ended_by)]
        messages = self._completed(messages) + self._errands.finish()
        return [*messages, self._state(last)]

    def obey(self, command: Command | Malformed) -> list[Message]:
        """Applies it at the newest sample. The answer is the last message, or comes later."""
        if isinstance(command, Malformed):
            return [replace(self._state(), id=command.id, error=command.cause)]
        if command.id in self._answers:
            return self._answer_again(self._answers[command.id])
        before, messages = self.sessions.session, list[Message]()
        try:
            for step in self._carry_out(command):
                messages += self._completed(step)
        except VoxgaugeError as error:
            return [*messages, self._refusal(command, error)]
        if command.action in HISTORY_ACTIONS:
            self._remember(command, None)
            work = self._record.obey(command, self._state().time)
            self._errands.add(work, partial(self._answer_later, command))
            return messages
        answer = self._answer(command)
        if before and before is not self.sessions.session:
            answer = replace(answer, ended_by=before.ended_by)
            if command.action == "stop":
                answer = replace(answer, label=before.label)
        self._remember(command, answer)
        return [*messages, answer]

    def _carry_out(self, command: Command) -> Iterator[list[Message]]:
        """In steps, so that a late refusal does not lose what an earlier step has ended."""
        sessions, session = self.sessions, self.sessions.session
        match command.action:
            case "start":
                wanted = sessions.prepare(command)
                if wanted.reference:
                    if self._trials is None:
                        raise SettingsError("a reference needs the monitor's --reference-dir")
                    self._trials.prepare(wanted, wanted.reference)
                # Set-up scores every voice, and a session must not take those in.
                yield self._setup.interrupt("a session was started")
                yield sessions.end("start")
                sessions.begin(wanted)
            # A stop that was held up must not cut the next trial short.
            case "stop" if session and command.label in (None, session.label):
                yield sessions.end("stop")
            case "mute":
                yield self._setup.interrupt("the monitor was muted")
                yield sessions.end("mute") if session else []
                self.mute.set(True)
            case "unmute":
                self.mute.set(False)
            case "resend":
                self._record.resend(command.from_seq or 0)
            case "list_references":
                listed = ReferenceList(time=self._state().time, id=command.id, names=None)
                if self._trials:
                    work = self._trials.names()
                    self._errands.add(work, lambda names: [replace(listed, names=names.result())])
                else:
                    yield [listed]
            # It ends the minute, so that the speech after it starts the new baseline.
            case "reset_baseline" if not session:
                yield sessions.end("stop")
            case _:
                yield self._setup.obey(command, muted=self.mute.muted)

    def _completed(self, messages: list[Message]) -> list[Message]:
        """Shows the mute, and gives each session's result without waiting for the store."""
        completed: list[Message] = []
        unrated: dict[str, list[Summary]] = {}
        for message in messages:
            match message:
                case Summary(session=str(session), reference=str()):
                    unrated.setdefault(session, []).append(message)
                case Summary(session=str()):
                    completed += _with_results([message])
                case SessionState():
                    completed.append(self._muted(message))
                case _:
                    completed.append(message)
        for session, summaries in unrated.items():
            assert self._trials
            if summaries[0].cut_short:
                self._trials.drop(session)
                completed += _with_results(summaries)
            else:
                self._errands.add(self._trials.rate(session), partial(_rated, summaries))
        return completed

    def _state(self, ended_by: Ending | None = None) -> SessionState:
        return self._muted(self.sessions.state(ended_by))

    def _muted(self, state: SessionState) -> SessionState:
        return replace(state, state="muted") if self.mute.muted else state

    def _answer(self, command: Command) -> SessionState:
        return replace(self._state(), id=command.id, action=command.action)

    def _refusal(self, command: Command, error: VoxgaugeError) -> SessionState:
        return replace(self._answer(command), error=str(error))

    def _answer_later(self, command: Command, work: Future[None]) -> list[Message]:
        try:
            work.result()
        except VoxgaugeError as error:
            if command.id is not None:
                self._answers.pop(command.id, None)  # Nothing was done, so it may be sent again.
            return [self._refusal(command, error)]
        answer = self._answer(command)
        self._remember(command, answer)
        return [answer]

    def _remember(self, command: Command, answer: SessionState | None) -> None:
        if command.id is not None:
            self._answers[command.id] = answer
            if len(self._answers) > _REMEMBERED_COMMANDS:
                del self._answers[next(iter(self._answers))]

    def _answer_again(self, answer: SessionState | None) -> list[Message]:
        """Word for word. The topic is retained, so the present follows an outdated answer."""
        if answer is None:
            return []
        now = self._state()
        current = (answer.state, answer.session) == (now.state, now.session)
        return [answer] if current else [answer, now]


def _with_results(summaries: list[Summary]) -> list[Message]:
    return [*(SessionResult(**asdict(each)) for each in summaries), *summaries]


def _rated(summaries: list[Summary], rating: Future[Rating]) -> list[Message]:
    return _with_results([replace(each, **asdict(rating.result())) for each in summaries])
