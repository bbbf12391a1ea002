"""A recording, at the pace of speech or as fast as it can be read."""

import time
from datetime import UTC, datetime, timedelta

import numpy as np

from voxgauge.errors import AudioError
from voxgauge.sources import Block, SourceHealth
from voxgauge.sources.decoding import Recording
from voxgauge.system.clock import WallClock
from voxgauge.system.wakeup import Wakeup


class FileSource:
    name = "file"
    former_names: tuple[str, ...] = ()
    live = False

    def __init__(
        self,
        recording: Recording,
        wakeup: Wakeup,
        *,
        digest: str,
        fast: bool = False,
        recorded_at: datetime | None = None,
    ) -> None:
        recorded_at = recorded_at and recorded_at.astimezone(UTC)
        self._recording, self._wakeup, self._fast = recording, wakeup, fast
        self.digest, self.recording_id = digest, f"{digest}/{recorded_at}"
        self._recorded_at, self.clock = recorded_at, WallClock()
        self._origin: float | None = None  # In steady time.
        self._held = next(recording.blocks, np.zeros((0, 1), np.float32))
        if not len(self._held):
            raise AudioError("the file holds no samples")
        self._given = 0
        self._started: float | None = None

    def read(self, wanted_s: float) -> Block | None:
        rate = self._recording.sample_rate
        if not len(self._held):
            if (block := next(self._recording.blocks, None)) is None:
                return None
            self._held = block
        count = len(self._held)
        if not self._fast:
            if self._started is None:
                self._started = time.monotonic()
            due = self._started + self._given / rate + min(wanted_s, count / rate)
            self._wakeup.wait(due - time.monotonic())
            count = max(round((time.monotonic() - self._started) * rate) - self._given, 0)
        samples, self._held = self._held[:count], self._held[count:]
        self._given += len(samples)
        return Block(samples, rate)

    def follow_closely(self, wanted: bool) -> None:
        """It has no blocks of its own to shorten."""

    def time_at(self, offset_s: float) -> datetime:
        if self._recorded_at:
            return self._recorded_at + timedelta(seconds=offset_s)
        if self._origin is None:
            # A fast import is dated to end now, so that none of it lies in the future.
            self._origin = self.clock.steady() - (self._recording.duration_s if self._fast else 0)
        return self.clock.date(self._origin + offset_s)

    def health(self) -> SourceHealth:
        return SourceHealth()
