"""A microphone that may be absent, busy, unplugged or stuck, and is tried again for ever."""

import logging
import math
import sys
import uuid
from datetime import datetime

import numpy as np
from msgspec.structs import replace

from voxgauge.errors import SettingsError
from voxgauge.features import SAMPLE_RATE
from voxgauge.sources import Block, MicrophoneState, SourceHealth
from voxgauge.sources.devices import FIRST_CARD_NAMES, Device, MicrophoneUnavailable, find_device
from voxgauge.sources.portaudio import PortAudio
from voxgauge.sources.ring import SAMPLE_BYTES, Ring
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
# Callbacks cost more than scoring does. These blocks still leave a score within 200 ms.
IDLE_BLOCK_S = 0.16
# Half of a task's tenth of a second, since a sound server may hold a block back.
CLOSE_BLOCK_S = 0.05
# A hop is a whole number of blocks, and the resampler needs a little more. Cutting the first block
# down to that little spares each hop the wait for one more block.
_LEAD_S = 0.032
# So that the stream is opened again once for a round of exercises, and not for each.
CLOSE_LINGER_S = 120.0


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
        self._asked, self._wanted, self._channel = device, device, channel
        self._wanted_rate, self._wanted_channels = sample_rate, channels
        self.name = device or "default"
        # What it was called before it had its card's name. Their history is its own.
        self.former_names: tuple[str, ...] = ()
        self._chosen = self._ended = False
        self._device: Device | None = None
        self._block_s, self._close_until = IDLE_BLOCK_S, -math.inf
        self.recording_id = str(uuid.uuid4())
        self._state: MicrophoneState = "unused"
        self._ring: Ring | None = None
        self._rate = SAMPLE_RATE
        self._wake_at_frames, self._lead_bytes = _NEVER, 0
        self._position_s = self._dropped_s = self._lag_s = self._zeros_s = 0.0
        self._heard_at = self._retry_at = self._opened_at = self._origin = self._now()

    def read(self, wanted_s: float) -> Block:
        if self._now() >= self._close_until:
            self._change_blocks(IDLE_BLOCK_S)
        block = self._reopen() if self._ring is None else self._listen(self._ring, wanted_s)
        self._position_s += block.gap_s + len(block.samples) / block.sample_rate
        # A sound card's clock drifts from the computer's.
        waiting_s = self._ring.waiting / self._rate if self._ring else 0
        origin = self._heard_at - waiting_s - self._position_s
        if abs(origin - self._origin) > _CLOCK_SLACK_S or not self._position_s - block.gap_s:
            self._origin = origin
        return block

    def follow_closely(self, wanted: bool) -> None:
        """Hand audio over ten times a second, at a higher cost.

        The first call takes some milliseconds out of the stream, so make it before a session.
        """
        if wanted:
            self._close_until = math.inf
            self._change_blocks(CLOSE_BLOCK_S)
        else:
            self._close_until = min(self._close_until, self._now() + CLOSE_LINGER_S)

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
            block = round(self._block_s * self._rate)
            lost = max(round((now - self._heard_at) * self._rate) - block, block)
        if self._lead_bytes:
            data, self._lead_bytes = data[-self._lead_bytes :], 0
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
        if wanted_s < 2.5 * CLOSE_BLOCK_S:  # Waiting for a third block would slow a task's pace.
            wanted_s = min(wanted_s, 2 * CLOSE_BLOCK_S)
        self._wake_at_frames = wanted = max(round(wanted_s * self._rate), 1)
        self._lag_s = max(ring.waiting - wanted, 0) / self._rate
        if ring.waiting < wanted and not self._ended:
            self._wakeup.wait(STALL_S - (self._now() - self._heard_at))
        self._wake_at_frames = _NEVER
        lost, samples = ring.read()
        if self._audio.strayed():  # Some of these samples may be another microphone's.
            lost, samples, self._ended = lost + len(samples), samples[:0], True
        self._dropped_s += lost / self._rate
        if len(samples):
            self._watch_for_zeros(samples)
        elif self._ended or self._now() - self._heard_at >= STALL_S:
            self._report("stalled", f"{self.name!r} stopped sending audio")
            self.close()
        return Block(samples, self._rate, lost / self._rate)

    def _watch_for_zeros(self, samples: np.ndarray) -> None:
        # A dead converter may rest on an offset. Nearly always the first few samples tell.
        alive = any((part[1:] != part[:-1]).any() for part in (samples[:64], samples))
        self._zeros_s = 0.0 if alive else self._zeros_s + len(samples) / self._rate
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
                self._give_up(fault)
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
        self._device = replace(device, sample_rate=self._rate, channels=channels)
        self._start(self._device)
        by_default = self._asked in (None, *FIRST_CARD_NAMES)
        card = device if device.card else self._audio.card() if by_default else None
        if card and by_default:
            self.former_names = (self._asked or "default",)
        self.name, self._chosen, self._opened_at = (card or device).name, True, self._now()
        # From now on only this microphone will do, even if the system's default changes.
        self._wanted = (card if card and self._asked is None else device).full_name

    def _start(self, device: Device) -> None:
        self._ended = False
        lead_frames = round(_LEAD_S * self._rate) if self._block_s == IDLE_BLOCK_S else 0
        self._lead_bytes = lead_frames * device.channels * SAMPLE_BYTES
        self._audio.start(device, round(self._block_s * self._rate), self._receive, self._end)

    def _change_blocks(self, block_s: float) -> None:
        changed, self._block_s = block_s != self._block_s, block_s
        if changed and self._ring and self._device:
            if self._audio.strayed():
                self._ring.read()
            self._audio.stop()
            if block_s == IDLE_BLOCK_S:  # Someone may be speaking, and the join must not be scored.
                lost = max(round((self._now() - self._heard_at) * self._rate), 1)
                self._ring.write(memoryview(b""), lost_frames=lost)
            try:
                self._start(self._device)
                self._heard_at = self._now()
            except MicrophoneUnavailable as fault:
                self._give_up(fault)

    def _give_up(self, fault: MicrophoneUnavailable) -> None:
        self.close()
        self._report(fault.state, f"{fault}; trying again every {RETRY_S:g} s")

    def _report(self, state: MicrophoneState, detail: str) -> None:
        if state != self._state:
            self._state = state
            level = logging.INFO if state == "listening" else logging.WARNING
            log.log(level, "microphone %s: %s", state, detail)
