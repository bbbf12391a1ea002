"""Brings audio of any rate and channel count to 16 kHz mono."""

import math
from fractions import Fraction

import numpy as np
import soxr
from numpy.typing import ArrayLike

from voxgauge.errors import AudioError
from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.features.block_queue import BlockQueue
from voxgauge.features.offset import OffsetRemover

LOWEST_RATE = 8_000
HIGHEST_RATE = 384_000
MOST_CHANNELS = 64
# Float audio on the scale of 32-bit integers still fits; past it, powers overflow.
_LARGEST_SAMPLE = 2.0**32
_LOUDNESS_MEMORY_S = 4.0
_LOUDNESS_STRIDE = 7  # Aliasing keeps the power.
_SWITCH_POWER_RATIO = 2.0
_SMALLEST_FEED_S = 0.004


class Resampler:
    """Holds blocks back until a reader's request can be met.

    Work is cut at the reader's positions and never at block edges, so block sizes change nothing
    and small blocks cost only a copy.
    """

    def __init__(self, sample_rate: float, *, remove_offset: bool = False) -> None:
        check_rate(sample_rate)
        self._offset = OffsetRemover(sample_rate) if remove_offset else None
        self._rate, self._smallest_feed = sample_rate, int(_SMALLEST_FEED_S * sample_rate)
        self._stream = None
        if sample_rate != SAMPLE_RATE:
            # At a microphone's rates, "LQ" halves the delay to 20 ms and only dulls the top band.
            quality = "LQ" if sample_rate > SAMPLE_RATE else "HQ"
            self._stream = soxr.ResampleStream(sample_rate, SAMPLE_RATE, 1, quality=quality)
        # This many samples last a whole number of the source's frames.
        self.period = (Fraction(float(sample_rate)) / SAMPLE_RATE).denominator
        self._queue = BlockQueue()
        self._read = 0
        self._ready = np.zeros(0, np.float32)
        self._loudness: np.ndarray | None = None
        self._channel = 0

    @property
    def received(self) -> int:
        """Frames written, at the source's rate."""
        return self._queue.received

    def write(self, block: ArrayLike) -> None:
        """Copy (frames,) or (frames, channels) samples. A refused block changes nothing."""
        if len(samples := as_floats(block)):
            self.append(samples)

    def append(self, samples: Floats) -> None:
        """Keep what `as_floats` gave, without a copy. The number of channels must not change."""
        if self._loudness is None:
            self._loudness = np.zeros(samples.shape[1])
        self._queue.append(samples)

    def read(self, count: int) -> Floats | None:
        """Exactly `count` samples, or None until enough has been written."""
        queue = self._queue
        while len(self._ready) < count:
            wanted = count - len(self._ready)
            if self._stream is not None:
                due = int((self._read + count) * self._rate / SAMPLE_RATE) - queue.taken
                wanted = max(due, self._smallest_feed)
            if wanted > queue.received - queue.taken:
                return None
            self._convert(queue.take(wanted), last=False)
        samples, self._ready = self._ready[:count], self._ready[count:]
        self._read += count
        return samples

    def skip(self, count: int) -> None:
        """Leave out so many samples, which are whole periods and have long been written.

        The half second after the join is not as it would have been.
        """
        frames = round(count * self._rate / SAMPLE_RATE)
        self._queue.take_pieces(frames)
        self._read += count
        self._fade_loudness(frames)

    def drain(self) -> Floats:
        """All that is left. The resampler cannot be used afterwards."""
        if self._loudness is not None:
            held = self._queue.received - self._queue.taken
            nothing = np.zeros((0, len(self._loudness)), np.float32)
            self._convert(self._queue.take(held) if held else nothing, last=True)
        return self._ready

    def _convert(self, samples: Floats, *, last: bool) -> None:
        mono = self._loudest_channel(samples)
        if self._offset:  # First, or the resampler would ring at the stream's two ends.
            mono = self._offset.remove(mono)
        if self._stream is not None:
            mono = self._stream.resample_chunk(np.ascontiguousarray(mono), last=last)
        self._ready = np.concatenate((self._ready, mono)) if len(self._ready) else mono

    def _loudest_channel(self, samples: Floats) -> Floats:
        """A mix would add a dead channel's hum, and cancel channels wired in opposite phase."""
        loudness = self._loudness
        if loudness is not None and len(loudness) > 1 and len(samples) > self._smallest_feed:
            self._fade_loudness(len(samples))
            loudness += np.ascontiguousarray(samples[::_LOUDNESS_STRIDE].T).var(axis=1) * len(
                samples
            )
            if loudness.max() > _SWITCH_POWER_RATIO * loudness[self._channel]:
                self._channel = int(loudness.argmax())
        return samples[:, self._channel]

    def _fade_loudness(self, frames: int) -> None:
        if self._loudness is not None:
            self._loudness *= math.exp(-frames / (self._rate * _LOUDNESS_MEMORY_S))


def check_rate(sample_rate: float) -> None:
    if not LOWEST_RATE <= sample_rate <= HIGHEST_RATE:
        raise AudioError(
            f"the sample rate is {sample_rate} Hz; voxgauge takes {LOWEST_RATE} to {HIGHEST_RATE}"
        )


def as_floats(samples: ArrayLike) -> Floats:
    """A checked copy, shaped (frames, channels)."""
    block = np.asarray(samples)
    if block.ndim == 1:
        block = block[:, None]
    if block.ndim != 2 or not 1 <= block.shape[1] <= MOST_CHANNELS:
        raise AudioError(
            f"a block is shaped (frames,) or (frames, channels) with at most {MOST_CHANNELS}"
            f" channels, not {block.shape}"
        )
    if block.dtype in (np.int16, np.int32):
        return np.multiply(block, -1 / np.iinfo(block.dtype).min, dtype=np.float32)
    if block.dtype.kind != "f":
        raise AudioError(f"samples are floats, int16 or int32, not {block.dtype}")
    if (
        not -_LARGEST_SAMPLE
        <= float(block.min(initial=0))
        <= float(block.max(initial=0))
        <= _LARGEST_SAMPLE
    ):
        raise AudioError("the audio holds NaN, infinite or absurdly large samples")
    return block.astype(np.float32, order="C")
