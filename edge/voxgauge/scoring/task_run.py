"""One person's go at a task, from `Scorer.set_task` to its outcome."""

import math
from collections import deque

import numpy as np
from msgspec.structs import replace

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.models.backend import Backend
from voxgauge.results import Outcome, Pulse, Result, Task
from voxgauge.tasks import contour, meter_type
from voxgauge.tasks.exercise import Exercise

PULSE_SAMPLES = contour.SPAN
_MOST_PULSES = 600
_PITCHED_PERIODICITY = 0.6


class TaskRun:
    def __init__(self, task: Task, prompt: str | None, backend: Backend, *, live: bool) -> None:
        self.name, self._live = task, live
        self.listens = live or task != "speech"
        self.spl_offset_db: float | None = None
        self._meter = meter_type(task)(prompt, backend)
        self.exercise = self._meter if isinstance(self._meter, Exercise) else None
        self._pulses: deque[Pulse] = deque(maxlen=_MOST_PULSES)
        self._unpulsed = np.zeros(0, np.float32)
        self._reported_s: dict[str, float] = {}

    @property
    def finished(self) -> bool:
        return self._meter.finished

    def hear(self, samples: Floats, offset_s: float) -> None:
        """`samples` end at `offset_s`."""
        self._meter.hear(samples)
        if self._live:
            self._unpulsed = np.concatenate([self._unpulsed, samples])
            while len(self._unpulsed) >= PULSE_SAMPLES:
                sound, self._unpulsed = np.split(self._unpulsed, [PULSE_SAMPLES])
                end_s = offset_s - len(self._unpulsed) / SAMPLE_RATE
                self._pulses.append(self._pulse(sound, end_s))

    def note(self, result: Result) -> None:
        self._meter.note(result)

    def flush(self) -> None:
        self._meter.flush()
        self._unpulsed = self._unpulsed[:0]

    def pulses(self) -> list[Pulse]:
        return [self._pulses.popleft() for _ in range(len(self._pulses))]

    def unrated(self, model: str, offset_s: float, hop: Floats) -> Result:
        """What stands for a model's result in an exercise, where no network is run."""
        voiced_s = self.exercise.voiced_s if self.exercise else 0.0
        new_s = voiced_s - self._reported_s.get(model, 0.0)
        self._reported_s[model] = voiced_s
        if not new_s:
            return Result(model=model, offset_s=offset_s, reason="no_speech")
        level = _level_dbfs(hop)
        return Result(
            model=model,
            offset_s=offset_s,
            reason="exercise",
            speech_s=new_s,
            level_dbfs=level,
            level_db_spl=self._spl(level),
        )

    def outcome(self) -> Outcome:
        outcome = replace(self._meter.outcome(), task=self.name)
        if outcome.takes:
            takes = [replace(t, level_db_spl=self._spl(t.level_dbfs)) for t in outcome.takes]
            level = self._spl(outcome.level_dbfs)
            outcome = replace(outcome, takes=tuple(takes), level_db_spl=level)
        return outcome

    def _pulse(self, sound: Floats, offset_s: float) -> Pulse:
        (frame,) = contour.analyse(sound[None])
        pitched = frame[contour.PERIODICITY] > _PITCHED_PERIODICITY
        repetitions, held_s = self.exercise.progress() if self.exercise else (None, None)
        level = _level_dbfs(sound)
        return Pulse(
            offset_s=offset_s,
            level_dbfs=level,
            level_db_spl=self._spl(level),
            pitch_hz=contour.hertz(frame[contour.PITCHES.start]) if pitched else None,
            repetitions=repetitions,
            held_s=held_s,
        )

    def _spl(self, level_dbfs: float | None) -> float | None:
        if level_dbfs is None or self.spl_offset_db is None:
            return None
        return level_dbfs + self.spl_offset_db


def _level_dbfs(samples: Floats) -> float:
    return 10 * math.log10(np.square(samples).mean() + 1e-12)
