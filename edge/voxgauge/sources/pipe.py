"""Raw 16-bit little-endian PCM from another program, at that program's pace."""

import logging
import math
import uuid
from datetime import UTC, datetime, timedelta

import numpy as np

from voxgauge.errors import AudioError
from voxgauge.sources import Block, SourceHealth
from voxgauge.sources.pcm_check import PcmCheck
from voxgauge.system.clock import WallClock
from voxgauge.system.incoming import Incoming
from voxgauge.system.wakeup import Wakeup

log = logging.getLogger(__name__)

STALL_S = 5.0  # A sound server may hold two seconds back.
_READ_BYTES = 1 << 18  # One read empties a pipe or a socket of the usual size.
_IDLE_S = 1.0
_FILE_MARKS = (b"RIFF", b"RF64", b"FORM", b"fLaC", b"OggS", b"ID3\x03", b"ID3\x04")
# A writer that pauses, or whose sound card runs slow, leaves the stream behind the clock.
_CLOCK_SLACK_S = 5.0


class PipeSource:
    """Without `recorded_at` it is live, and stands for a microphone."""

    name = "pipe"
    former_names: tuple[str, ...] = ()

    def __init__(
        self,
        descriptor: int,
        wakeup: Wakeup,
        *,
        sample_rate: int,
        channels: int,
        recorded_at: datetime | None = None,
        day_only: bool = False,
    ) -> None:
        recorded_at = recorded_at and recorded_at.astimezone(UTC)
        self._pipe, self._wakeup = Incoming(descriptor), wakeup
        self.live, self._stalled = recorded_at is None, False
        self._sample_rate, self._channels = sample_rate, channels
        self.recording_id = f"pipe/{recorded_at if recorded_at and not day_only else uuid.uuid4()}"
        self._recorded_at, self.clock = recorded_at, WallClock()
        self._origin = self._heard_at = self.clock.steady()
        self._frames, self._check = 0, PcmCheck(channels)
        self._partial_frame = b""

    def read(self, wanted_s: float) -> Block | None:
        data = bytearray(self._partial_frame)
        wanted_bytes = 2 * self._channels * math.ceil(wanted_s * self._sample_rate)
        while self._wakeup.wait(_IDLE_S, descriptor=self._pipe.fileno()):
            arrived = self._pipe.read(_READ_BYTES)
            if not arrived and len(data) < 2 * self._channels:
                return None
            self._heard_at = self.clock.steady()
            self._follow_clock(len(data))
            data += arrived
            if not self._frames and data.startswith(_FILE_MARKS):
                raise AudioError(
                    "standard input is an audio file, not raw PCM: give the file to --input,"
                    " or pipe raw samples, as with arecord -t raw -f S16_LE"
                )
            self._check.push(arrived)
            if not arrived or len(data) >= wanted_bytes:
                break
        self._watch_for_a_stall()
        whole = len(data) - len(data) % (2 * self._channels)
        self._partial_frame = bytes(data[whole:])
        samples = np.frombuffer(data, "<i2", whole // 2).reshape(-1, self._channels)
        self._frames += len(samples)
        return Block(samples, self._sample_rate)

    def follow_closely(self, wanted: bool) -> None:
        """It has no blocks of its own to shorten."""

    def time_at(self, offset_s: float) -> datetime:
        if self._recorded_at:
            return self._recorded_at + timedelta(seconds=offset_s)
        return self.clock.date((self._origin if self._frames else self.clock.steady()) + offset_s)

    def health(self) -> SourceHealth:
        if not self.live:
            return SourceHealth()
        return SourceHealth(microphone="stalled" if self._stalled else "listening")

    def _watch_for_a_stall(self) -> None:
        stalled = self.live and self.clock.steady() - self._heard_at >= STALL_S
        if stalled and not self._stalled:
            log.warning("microphone stalled: nothing has come through the pipe for %g s", STALL_S)
        self._stalled = stalled

    def _follow_clock(self, held_bytes: int) -> None:
        frames = self._frames + held_bytes // (2 * self._channels)
        origin = self.clock.steady() - frames / self._sample_rate
        if not frames or origin > self._origin + _CLOCK_SLACK_S:
            self._origin = origin
