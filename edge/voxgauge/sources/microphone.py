"""A microphone that may be absent, busy, unplugged or stuck, and is tried again for ever."""

import logging
import sys
import uuid
from datetime import datetime

import numpy as np
from msgspec.structs import replace

from voxgauge.errors import SettingsError
from voxgauge.features import SAMPLE_RATE, STEP_SAMPLES
from voxgauge.sources import Block, MicrophoneState, SourceHealth
from voxgauge.sources.devices import Device, MicrophoneUnavailable, find_device
from voxgauge.sources.portaudio import PortAudio
from voxgauge.sources.ring import Ring
from voxgauge.system.clock import WallClock
from voxgauge.system.wakeup import Wakeup

log = logging.getLogger(__name__)

RETRY_S = 1.0
STALL_S = 2.0
LONGEST_LAG_S = 3.0
# Exact zeros come from a stuck driver, but also from a mute switch, so reopening is rare.
SILENT_S = 10.0
REOPEN_SILENT_S = 60.0
# Sound servers claim this many channels or more, and 44.1 kHz, whatever is behind them.
_VIRTUAL_CHANNELS = 32
_VIRTUAL_RATE = 48_000
_CLOCK_SLACK_S = 0.5
_NEVER = sys.maxsize


def block_frames(sample_rate: int) -> int:
    """Callbacks cost more than scoring does, so blocks are as long as 50 ms of latency allows.

    Half a step of the gate keeps in phase with every hop, and covers the resampler's delay. At a
    rate that does not divide so, a window can wait for the resampler and then for a whole block.
    """
    frames, remainder = divmod(sample_rate * STEP_SAMPLES // 2, SAMPLE_RATE)
    return sample_rate // 50 if remainder else frames


class Microphone:
    """Time without audio is reported as a gap, so the stream's position keeps up with the clock."""

    live = True

    def __init__(
        self,
        audio: PortAudio,
        wakeup: Wakeup,
        *,
        device: str | None = None,
        sample_rate: int | None = None,
        channels: int | None = None,
        channel: int | None = None,
        clock: WallClock | None = None,
    ) -> None:
        self._audio, self._wakeup, self.clock = audio, wakeup, clock or WallClock()
        self._now = self.clock.steady
        self._wanted, self._channel = device, channel
        self._wanted_rate, self._wanted_channels = sample_rate, channels
        self.name = device or "default"
        self._chosen = self._ended = False
        self.recording_id = str(uuid.uuid4())
        self._state: MicrophoneState = "unused"
        self._ring: Ring | None = None
        self._rate = SAMPLE_RATE
        self._wake_at_frames = _NEVER
        self._position_s = self._dropped_s = self._lag_s = self._zeros_s = 0.0
        self._heard_at = self._retry_at = self._opened_at = self._origin = self._now()

    def read(self, wanted_s: float) -> Block:
        block = self._reopen() if self._ring is None else self._listen(self._ring, wanted_s)
        self._position_s += block.gap_s + len(block.samples) / block.sample_rate
        # A sound card's clock drifts from the computer's.
        waiting_s = self._ring.waiting / self._rate if self._ring else 0
        origin = self._heard_at - waiting_s - self._position_s
        if abs(origin - self._origin) > _CLOCK_SLACK_S or not self._position_s - block.gap_s:
            self._origin = origin
        return block

    def time_at(self, offset_s: float) -> datetime:
        return self.clock.date(self._origin + offset_s)

    def health(self) -> SourceHealth:
        return SourceHealth(microphone=self._state, lag_s=self._lag_s, dropped_s=self._dropped_s)

    def close(self) -> None:
        self._audio.stop()
        self._ring, self._lag_s = None, 0.0

    def _receive(self, data: memoryview, overflowed: bool) -> None:
        """The audio callback: it copies, and wakes the loop only when a window is complete."""
        ring, now = self._ring, self._now()
        if ring is None:
            return
        lost = 0
        if overflowed:  # PortAudio does not say by how much.
            block = block_frames(self._rate)
            lost = max(round((now - self._heard_at) * self._rate) - block, block)
        ring.write(data, lost_frames=lost)
        self._heard_at = now
        if ring.waiting >= self._wake_at_frames:
            self._wake_at_frames = _NEVER
            self._wakeup.set()

    def _end(self) -> None:
        """Some drivers say that the stream is over, which saves waiting for a stall."""
        self._ended = True
        self._wakeup.set()

    def _listen(self, ring: Ring, wanted_s: float) -> Block:
        self._wake_at_frames = wanted = max(round(wanted_s * self._rate), 1)
        self._lag_s = max(ring.waiting - wanted, 0) / self._rate
        if ring.waiting < wanted and not self._ended:
            self._wakeup.wait(STALL_S - (self._now() - self._heard_at))
        self._wake_at_frames = _NEVER
        lost, samples = ring.read()
        self._dropped_s += lost / self._rate
        if len(samples):
            self._watch_for_zeros(samples)
        elif self._ended or self._now() - self._heard_at >= STALL_S:
            self._report("stalled", f"{self.name!r} stopped sending audio")
            self.close()
        return Block(samples, self._rate, lost / self._rate)

    def _watch_for_zeros(self, samples: np.ndarray) -> None:
        self._zeros_s = 0.0 if samples.any() else self._zeros_s + len(samples) / self._rate
        if self._zeros_s < SILENT_S:
            self._report("listening", f"{self.name!r} at {self._rate} Hz")
            return
        self._report("silent", f"{self.name!r} sends only zeros; is it switched off?")
        if min(self._zeros_s, self._now() - self._opened_at) >= REOPEN_SILENT_S:
            self.close()

    def _reopen(self) -> Block:
        absent_since = self._heard_at
        self._wakeup.wait(self._retry_at - self._now())
        if self._now() >= self._retry_at:
            self._retry_at = self._now() + RETRY_S
            try:
                devices = self._audio.devices()
                self._open(find_device(self._wanted, devices, whole_name=self._chosen))
            except MicrophoneUnavailable as fault:
                self.close()
                self._report(fault.state, f"{fault}; trying again every {RETRY_S:g} s")
        self._heard_at = now = self._now()
        return Block(np.zeros((0, self._channel or 1), np.float32), self._rate, now - absent_since)

    def _open(self, device: Device) -> None:
        rate, channels = device.sample_rate, device.channels
        if channels >= _VIRTUAL_CHANNELS:
            rate, channels = _VIRTUAL_RATE, min(max(2, self._channel or 0), channels)
        channels = self._wanted_channels or channels
        if (self._channel or 1) > channels:
            raise SettingsError(
                f"there is no channel {self._channel}: {device.name!r} has {channels}"
            )
        self._rate = self._wanted_rate or rate
        self._ring = Ring(round(LONGEST_LAG_S * self._rate), channels)
        self._ended = False
        device = replace(device, sample_rate=self._rate, channels=channels)
        self._audio.start(device, block_frames(self._rate), self._receive, self._end)
        # From now on only this microphone will do, even if the system's default changes.
        self._wanted, self.name, self._chosen = device.full_name, device.name, True
        self._opened_at = self._now()

    def _report(self, state: MicrophoneState, detail: str) -> None:
        if state != self._state:
            self._state = state
            level = logging.INFO if state == "listening" else logging.WARNING
            log.log(level, "microphone %s: %s", state, detail)
