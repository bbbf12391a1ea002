"""What the vowel, glide and syllable tasks share: cutting the voice into takes, and adding up."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
from msgspec import Struct

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.measures import Part, add_part
from voxgauge.models.backend import Backend
from voxgauge.results import Outcome, Take
from voxgauge.tasks import contour
from voxgauge.tasks.contour import (
    FRAME_S,
    LOUDNESS,
    PERIODICITY,
    POWER,
    ROUGHEST,
    SPAN,
    VOICED,
    Framer,
    decibels,
    runs,
)
from voxgauge.tasks.meter import TaskMeter
from voxgauge.tasks.sustained import is_background

_BLOCK_SAMPLES = SAMPLE_RATE // 10
# All in frames of 10 ms.
_QUIET_TO_FINISH = 400
_LONGEST_TAKE = 9000
_KEPT_QUIET = 100
_FLOOR_FRAMES = 20
_MOST_TAKES = 1000
_QUIETEST_POWER = 10 ** (-85 / 10)
# A take this far under the loudest is the room, or someone across it.
_FAINTEST_TAKE_DB = 22.0
_FADE_DB = 0.1  # A frame.
_CLEAN = 0.7  # In periodicity.
_ROUGH_MARGIN, _CLEAN_MARGIN = 10 ** (9 / 10), 10 ** (3 / 10)  # Over the room's power.


class Measured(Struct, frozen=True):
    """One take, and its measures by name."""

    take: Take
    values: dict[str, float]


class Exercise(TaskMeter, ABC):
    """Keeps the frames of the present take only, and measures it when it has ended."""

    # A shorter silence, in frames, does not end a take.
    longest_break: ClassVar[int]
    # How far under its loud parts a take's voice may fall.
    depth_db: ClassVar[float]

    def __init__(self, prompt: str | None, backend: Backend) -> None:
        self._framer, self._waiting = Framer(), np.zeros(0, np.float32)
        self._frames = self.analyse(np.zeros((0, SPAN), np.float32))
        self._first = self._voiced_until = 0  # In frames from the task's start.
        self._floor = math.inf
        self._open: tuple[int, int] | None = None
        self._measured: list[Measured] = []
        self.voiced_s = 0.0

    def analyse(self, rows: Floats) -> Floats:
        """The contour's columns, and after them any of the task's own."""
        return contour.analyse(rows)

    @abstractmethod
    def measure(self, frames: Floats, voiced: np.ndarray) -> dict[str, float] | None:
        """The measures of a stretch of voice, or None if it is not what was asked for."""

    def begun(self, frames: Floats, voiced: np.ndarray) -> int:
        """The repetitions to show for a take that is going on."""
        return 0

    @property
    def finished(self) -> bool:
        if not (measured := self._counted()):
            return False
        if self._open:
            level = decibels(self._frames[slice(*self._open), POWER].mean())
            if level > max(each.take.level_dbfs for each in measured) - _FAINTEST_TAKE_DB:
                return False
        last = measured[-1].take
        quiet = self._first + len(self._frames) - (last.start_s + last.duration_s) / FRAME_S
        return quiet >= _QUIET_TO_FINISH

    def progress(self) -> tuple[int, float | None]:
        """The repetitions so far, and the length of the take that is going on."""
        done = sum(round(each.values["repetitions"]) for each in self._counted())
        if not self._open:
            return done, None
        start, end = self._open
        begun = self.begun(self._frames[start:end], self._voiced()[start:end])
        return done + begun, (end - start) * FRAME_S

    def hear(self, samples: Floats) -> None:
        self._waiting = np.concatenate([self._waiting, samples])
        while len(self._waiting) >= _BLOCK_SAMPLES:
            self._add(self._waiting[:_BLOCK_SAMPLES], final=False)
            self._waiting = self._waiting[_BLOCK_SAMPLES:]

    def flush(self) -> None:
        self._add(np.pad(self._waiting, (0, SPAN // 2)), final=True)
        self._framer, self._waiting = Framer(), self._waiting[:0]
        self._drop(len(self._frames))

    def outcome(self) -> Outcome:
        going_on = self._open and self._take(*self._open, self._voiced())
        measured = self._counted(*([going_on] if going_on else []))
        parts: dict[str, Part] = {}
        for each in measured:
            for name, value in each.values.items():
                add_part(parts, name, value, each.take.duration_s)
        values: dict[str, Any] = {"repetitions": 0} | {n: p.value for n, p in parts.items()}
        return Outcome(
            reason="exercise" if measured else "no_speech",
            takes=tuple(each.take for each in measured),
            **values,
        )

    def _counted(self, *more: Measured) -> list[Measured]:
        measured = [*self._measured, *more]
        loudest = max((each.take.level_dbfs for each in measured), default=0)
        return [each for each in measured if each.take.level_dbfs > loudest - _FAINTEST_TAKE_DB]

    def _add(self, samples: Floats, *, final: bool) -> None:
        self._frames = np.concatenate([self._frames, self.analyse(self._framer.push(samples))])
        latest = self._frames[-_FLOOR_FRAMES:]
        if len(latest) == _FLOOR_FRAMES and not final and is_background(latest):
            self._floor = min(self._floor, float(latest[:, LOUDNESS].mean()))
        voiced, count = self._voiced(), len(self._frames)
        done, self._open = max(count - _KEPT_QUIET, 0), None
        for start, end in runs(voiced, bridged=self.longest_break):
            self.voiced_s += max(end - max(start, self._voiced_until - self._first), 0) * FRAME_S
            self._voiced_until = max(self._voiced_until, self._first + end)
            if final or count - end > self.longest_break or end - start > _LONGEST_TAKE:
                if len(self._measured) < _MOST_TAKES and (take := self._take(start, end, voiced)):
                    self._measured.append(take)
                done = max(done, end)
            else:
                done = min(done, start)
                self._open = start - done, end - done
        self._drop(done)

    def _drop(self, count: int) -> None:
        self._frames, self._first = self._frames[count:], self._first + count

    def _voiced(self) -> np.ndarray:
        power = self._frames[:, LOUDNESS]
        periodic = self._frames[:, PERIODICITY] > ROUGHEST
        periodic &= self._frames[:, contour.PITCHES.start] > contour.LOWEST_VOICE
        floor = self._floor if math.isfinite(self._floor) else 0.0
        # Noise is weakly periodic by chance, so a rough voice must stand well clear of it.
        margin = np.where(self._frames[:, PERIODICITY] > _CLEAN, _CLEAN_MARGIN, _ROUGH_MARGIN)
        voiced = periodic & (power > np.maximum(margin * floor, _QUIETEST_POWER))
        if len(voiced) < 5:
            return np.zeros(len(voiced), bool)
        voiced &= np.convolve(voiced, np.ones(5), "same") >= 3
        # A held vowel may fade by 30 dB, but slowly. What follows a sudden fall is the room.
        levels = decibels(power)
        slope = np.arange(len(levels)) * _FADE_DB
        loud = np.where(voiced, levels, -np.inf)
        before = np.maximum.accumulate(loud + slope) - slope
        after = np.maximum.accumulate((loud - slope)[::-1])[::-1] + slope
        voiced &= levels > np.maximum(before, after) - self.depth_db
        return np.asarray(voiced)

    def _take(self, start: int, end: int, voiced: np.ndarray) -> Measured | None:
        frames, voiced = self._frames[start:end], voiced[start:end]
        if np.median(frames[voiced, PERIODICITY]) < VOICED:
            return None
        if (values := self.measure(frames, voiced)) is None:
            return None
        power = float(frames[voiced, POWER].mean())
        values["level_dbfs"] = level = 10 * math.log10(power)
        if _QUIETEST_POWER / 100 < self._floor < (loud := frames[voiced, LOUDNESS].mean()):
            values["snr_db"] = 10 * math.log10(loud / self._floor)
        take = Take(
            start_s=(self._first + start) * FRAME_S,
            duration_s=(end - start) * FRAME_S,
            level_dbfs=level,
        )
        return Measured(take, values)
