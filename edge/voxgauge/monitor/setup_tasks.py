"""Enrols and calibrates inside the running monitor, for a device that has no keyboard."""

import logging
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from voxgauge.errors import SettingsError, VoxgaugeError
from voxgauge.messages import Command, Message, Setup, SetupState, SetupTask
from voxgauge.monitor.errands import Errands
from voxgauge.monitor.sessions import Sessions
from voxgauge.profile import Profile
from voxgauge.scoring.voice_sample import PATIENCE_S
from voxgauge.speaker.enrolment import Enrolment
from voxgauge.voice.calibration import Calibrator

log = logging.getLogger(__name__)

_ACTIONS = ("enroll", "calibrate", "meter_reading", "forget_voice", "forget_calibration", "cancel")


class SetupTasks:
    """Owns the profile, and runs one task at a time. Time is the stream's.

    `disk` runs one job at a time, on another thread.
    """

    def __init__(
        self,
        sessions: Sessions,
        folder: Path,
        microphone: Callable[[], str],
        disk: Executor,
        errands: Errands,
    ) -> None:
        self._sessions, self._folder, self._microphone = sessions, folder, microphone
        self._disk, self._errands = disk, errands
        self._saving = False
        sessions.on_learned = self._amend
        self._profile = Profile.load(folder)
        self._collector: Enrolment | Calibrator | None = None
        self._task: SetupTask | None = None
        self._state: SetupState = "idle"
        self._problem: str | None = None
        self._db_spl: float | None = None
        self._progress = self._progressed_at_s = 0.0
        try:
            self._apply(self._profile)
        except SettingsError as error:
            # Refusing to start would also take away the dashboard, where it can be put right.
            self._apply(self._profile.with_voiceprint(None))
            self._task, self._state, self._problem = "enroll", "failed", str(error)

    @property
    def listening(self) -> bool:
        return self._state == "listening"

    def status(self) -> Setup:
        voiceprint, calibration = self._profile.voiceprint, self._profile.calibration(self._heard)
        return Setup(
            time=datetime.now(UTC),
            task=self._task,
            state=self._state,
            progress=self._progress,
            problem=self._problem,
            enrolled_at=voiceprint.created if voiceprint else None,
            calibrated_at=calibration.created if calibration else None,
            can_enroll=self._profile.can_enrol,
        )

    def obey(self, command: Command, *, muted: bool) -> list[Message]:
        """Other commands than its own are ignored."""
        if self._saving and command.action in _ACTIONS:
            raise SettingsError("the last change is still being saved; try again")
        match command.action:
            case "enroll" if command.from_practice:
                return self._replace("enroll", self._profile.enrolled_from_heard(), "done")
            case "enroll" | "calibrate":
                return self._begin(command.action, command, muted=muted)
            case "meter_reading" if self._state == "needs_reading":
                self._db_spl = command.db_spl
                return self._finish()
            case "forget_voice":
                return self._replace("enroll", self._profile.with_voiceprint(None), "idle")
            case "forget_calibration":
                profile = self._profile.without_calibration(self._heard)
                return self._replace("calibrate", profile, "idle")
            case "cancel":
                self._task = None
                return self._end("idle")
        return []

    def interrupt(self, cause: str) -> list[Message]:
        return self._end("failed", cause) if self.listening else []

    def rename_microphone(self, old: str, new: str) -> None:
        profile = self._profile
        if calibration := profile.calibration(old):
            kept = profile.calibration(new) or replace(calibration, microphone=new)
            self._amend(profile.without_calibration(old).with_calibration(kept))

    def reload(self) -> None:
        """An import follows the user's voice too, from another process."""
        work = self._disk.submit(Profile.load, self._folder)
        self._errands.add(work, partial(self._reloaded, self._profile))

    def advance(self) -> list[Message]:
        """Call it after each block."""
        if self._microphone() != self._heard:
            # A calibration is for one microphone, which is named only once it has opened.
            self._apply(self._profile)
            if self._collector:
                return self._end("failed", "the microphone changed")
            return [self.status()]
        collector = self._collector
        if collector is None or self._state != "listening":
            return []
        changed = (collector.progress, collector.problem) != (self._progress, self._problem)
        if collector.progress > self._progress:
            self._progressed_at_s = self._sessions.offset_s
        self._progress, self._problem = collector.progress, collector.problem
        if self._progress >= 1 or self._sessions.offset_s - self._progressed_at_s > PATIENCE_S:
            return self._finish()
        return [self.status()] if changed else []

    def stop(self) -> list[Message]:
        """So that the retained message does not show a task that nothing is running."""
        return self._end("failed", "the monitor stopped") if self._collector else []

    def _begin(self, task: SetupTask, command: Command, *, muted: bool) -> list[Message]:
        self._task, self._db_spl = task, command.db_spl
        if muted:
            return self._end("failed", "the monitor is muted")
        try:
            self._collector = Enrolment() if task == "enroll" else Calibrator(steady=command.steady)
            messages = self._sessions.collect(self._collector)
        except VoxgaugeError as error:
            return self._end("failed", str(error))
        self._state, self._problem, self._progress = "listening", None, 0.0
        self._progressed_at_s = self._sessions.offset_s
        return [*messages, self.status()]

    def _finish(self) -> list[Message]:
        messages, collector = self._stop_listening(), self._collector
        try:
            if isinstance(collector, Enrolment):
                voiceprint = collector.finish(microphone=self._heard)
                self._save(self._profile.with_voiceprint(voiceprint), "done")
            elif collector and self._db_spl is not None:
                calibration = collector.finish(self._db_spl, microphone=self._heard)
                self._save(self._profile.with_calibration(calibration), "done")
            elif collector:
                collector.level_dbfs()  # Nobody should type a reading for a sound that was unfit.
                self._problem = None
                return [*messages, self.status()]
        except VoxgaugeError as error:
            return [*messages, *self._end("failed", str(error))]
        return messages

    def _replace(self, task: SetupTask, profile: Profile, state: SetupState) -> list[Message]:
        self._task = task
        messages = self._stop_listening()
        self._save(profile, state)
        return messages

    def _stop_listening(self) -> list[Message]:
        if self._state != "listening":
            return []
        self._state = "needs_reading"
        return self._sessions.collect(None)

    def _end(self, state: SetupState, problem: str | None = None) -> list[Message]:
        messages = self._stop_listening()
        self._collector, self._state, self._problem = None, state, problem
        self._progress = float(state == "done")
        return [*messages, self.status()]

    def _save(self, profile: Profile, state: SetupState) -> None:
        """The task ends, and the profile holds, once it is on disk."""
        self._collector, self._saving = None, True
        work = self._disk.submit(profile.save, self._folder)
        self._errands.add(work, partial(self._saved, profile, state))

    def _saved(self, profile: Profile, state: SetupState, work: Future[None]) -> list[Message]:
        self._saving = False
        try:
            work.result()
        except SettingsError as error:
            return self._end("failed", str(error))
        self._apply(profile)
        return self._end(state)

    def _amend(self, profile: Profile) -> None:
        """A change that nobody asked for. It holds at once, and is saved if it can be."""
        if not self._saving:  # It would bring back the profile that is being replaced.
            self._apply(profile)
            self._errands.add(self._disk.submit(profile.save, self._folder), self._amended)

    def _amended(self, work: Future[None]) -> list[Message]:
        try:
            work.result()
        except SettingsError as error:
            log.warning("%s", error)
        return [self.status()]

    def _reloaded(self, before: Profile, work: Future[Profile]) -> list[Message]:
        if self._profile is before and not (self._saving or self._sessions.session):
            with suppress(SettingsError):  # Then the one in memory is the better.
                if (profile := work.result()) != before:
                    self._apply(profile)
                    return [self.status()]
        return []

    def _apply(self, profile: Profile) -> None:
        self._sessions.set_profile(profile, self._microphone())
        self._profile, self._heard = profile, self._microphone()
