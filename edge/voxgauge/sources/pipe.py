"""Raw 16-bit little-endian PCM from another program, at that program's pace."""

import math
import os
import uuid
from datetime import UTC, datetime, timedelta

import numpy as np

from voxgauge.sources import Block, SourceHealth
from voxgauge.wakeup import Wakeup

_READ_BYTES = 1 << 16
_IDLE_S = 1.0


class PipeSource:
    name = "pipe"
    live = False

    def __init__(
        self,
        descriptor: int,
        wakeup: Wakeup,
        *,
        sample_rate: int,
        channels: int,
        recorded_at: datetime | None = None,
    ) -> None:
        self._descriptor, self._wakeup = descriptor, wakeup
        self._sample_rate, self._channels = sample_rate, channels
        self.recording_id = f"pipe/{recorded_at or uuid.uuid4()}"
        self._recorded_at = recorded_at
        self._partial_frame = b""

    def read(self, wanted_s: float) -> Block | None:
        data = bytearray(self._partial_frame)
        wanted_bytes = 2 * self._channels * math.ceil(wanted_s * self._sample_rate)
        while self._wakeup.wait(_IDLE_S, descriptor=self._descriptor):
            arrived = os.read(self._descriptor, _READ_BYTES)
            if not arrived and len(data) < 2 * self._channels:
                return None
            self._recorded_at = self._recorded_at or datetime.now(UTC)
            data += arrived
            if not arrived or len(data) >= wanted_bytes:
                break
        whole = len(data) - len(data) % (2 * self._channels)
        self._partial_frame = bytes(data[whole:])
        samples = np.frombuffer(data, "<i2", whole // 2).reshape(-1, self._channels)
        return Block(samples, self._sample_rate)

    def time_at(self, offset_s: float) -> datetime:
        return (self._recorded_at or datetime.now(UTC)) + timedelta(seconds=offset_s)

    def health(self) -> SourceHealth:
        return SourceHealth()
