"""One person's go at a task, from `Scorer.set_task` to its outcome."""

import math
from collections import deque

import numpy as np
from msgspec.structs import replace

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.models.backend import Backend
from voxgauge.results import Outcome, Pulse, Result, Task
from voxgauge.tasks import meter_type

PULSE_SAMPLES = SAMPLE_RATE // 10
_MOST_PULSES = 600


class TaskRun:
    def __init__(self, task: Task, prompt: str | None, backend: Backend, *, live: bool) -> None:
        self.name, self._live = task, live
        self.listens = live or task != "speech"
        self.spl_offset_db: float | None = None
        self._meter = meter_type(task)(prompt, backend)
        self._pulses: deque[Pulse] = deque(maxlen=_MOST_PULSES)
        self._unpulsed = np.zeros(0, np.float32)

    @property
    def finished(self) -> bool:
        return self._meter.finished

    def hear(self, samples: Floats, offset_s: float) -> None:
        self._meter.hear(samples)
        if self._live:
            self._unpulsed = np.concatenate([self._unpulsed, samples])
            if len(self._unpulsed) >= PULSE_SAMPLES:
                level = 10 * math.log10(np.square(self._unpulsed).mean() + 1e-12)
                self._pulses.append(Pulse(offset_s=offset_s, level_dbfs=level))
                self._unpulsed = self._unpulsed[:0]

    def note(self, result: Result) -> None:
        self._meter.note(result)

    def flush(self) -> None:
        self._meter.flush()

    def pulses(self) -> list[Pulse]:
        return [self._pulses.popleft() for _ in range(len(self._pulses))]

    def outcome(self) -> Outcome:
        return replace(self._meter.outcome(), task=self.name)
