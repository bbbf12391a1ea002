"""Enrols and calibrates inside the running monitor, for a device that has no keyboard."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from voxgauge.errors import SettingsError, VoxgaugeError
from voxgauge.messages import Command, Message, Setup, SetupState, SetupTask
from voxgauge.monitor.sessions import Listener
from voxgauge.profile import Profile
from voxgauge.scoring.voice_sample import PATIENCE_S
from voxgauge.speaker.enrolment import Enrolment
from voxgauge.voice.calibration import Calibrator


class SetupTasks:
    """Owns the profile, and runs one task at a time. Time is the stream's."""

    def __init__(self, listener: Listener, folder: Path, microphone: Callable[[], str]) -> None:
        self._listener, self._folder, self._microphone = listener, folder, microphone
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
        )

    def obey(self, command: Command) -> list[Message]:
        match command.action:
            case "enroll" | "calibrate":
                return self._begin(command.action, command)
            case "meter_reading" if self._state == "needs_reading":
                self._db_spl = command.db_spl
                return self._finish()
            case "forget_voice":
                return self._forget("enroll", self._profile.with_voiceprint(None))
            case "forget_calibration":
                return self._forget("calibrate", self._profile.without_calibration(self._heard))
            case "cancel":
                self._task = None
                return self._end("idle")
            case "mute" if self._state == "listening":
                return self._end("failed", "the monitor was muted")
            # While a task listens, every voice is scored, and a session must not take those in.
            case "start" if self._state == "listening":
                return self._end("failed", "a session was started")
        return []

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
            self._progressed_at_s = self._listener.offset_s
        self._progress, self._problem = collector.progress, collector.problem
        if self._progress >= 1 or self._listener.offset_s - self._progressed_at_s > PATIENCE_S:
            return self._finish()
        return [self.status()] if changed else []

    def stop(self) -> list[Message]:
        """So that the retained message does not show a task that nothing is running."""
        return self._end("failed", "the monitor stopped") if self._collector else []

    def _begin(self, task: SetupTask, command: Command) -> list[Message]:
        self._task, self._db_spl = task, command.db_spl
        if self._listener.muted:
            return self._end("failed", "the monitor is muted")
        try:
            self._collector = Enrolment() if task == "enroll" else Calibrator(steady=command.steady)
            messages = self._listener.collect(self._collector)
        except VoxgaugeError as error:
            return self._end("failed", str(error))
        self._state, self._problem, self._progress = "listening", None, 0.0
        self._progressed_at_s = self._listener.offset_s
        return [*messages, self.status()]

    def _finish(self) -> list[Message]:
        messages, collector = self._stop_listening(), self._collector
        try:
            if isinstance(collector, Enrolment):
                self._save(self._profile.with_voiceprint(collector.finish(microphone=self._heard)))
            elif collector and self._db_spl is not None:
                calibration = collector.finish(self._db_spl, microphone=self._heard)
                self._save(self._profile.with_calibration(calibration))
            elif collector:
                collector.level_dbfs()  # Nobody should type a reading for a sound that was unfit.
                self._problem = None
                return [*messages, self.status()]
        except VoxgaugeError as error:
            return [*messages, *self._end("failed", str(error))]
        return [*messages, *self._end("done")]

    def _forget(self, task: SetupTask, profile: Profile) -> list[Message]:
        self._task = task
        try:
            self._save(profile)
        except SettingsError as error:
            return self._end("failed", str(error))
        return self._end("idle")

    def _stop_listening(self) -> list[Message]:
        if self._state != "listening":
            return []
        self._state = "needs_reading"
        return self._listener.collect(None)

    def _end(self, state: SetupState, problem: str | None = None) -> list[Message]:
        messages = self._stop_listening()
        self._collector, self._state, self._problem = None, state, problem
        self._progress = float(state == "done")
        return [*messages, self.status()]

    def _save(self, profile: Profile) -> None:
        profile.save(self._folder)
        self._apply(profile)

    def _apply(self, profile: Profile) -> None:
        self._profile, self._heard = profile, self._microphone()
        self._listener.set_profile(profile, self._heard)
