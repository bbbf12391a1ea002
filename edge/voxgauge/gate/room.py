"""Tells from the source's own samples that a room holds nothing but its steady noise."""

from functools import cache

import numpy as np

from voxgauge.features import SAMPLE_RATE, STEP_SAMPLES, Floats
from voxgauge.features.block_queue import BlockQueue
from voxgauge.features.recent_rows import RecentRows
from voxgauge.gate.detector import WINDOW_STEPS

# Samples are summed in groups, down to 8 kHz or a little more. A step then holds one spectrum.
_LOWEST_RATE, _LENGTH = 8000, 512
_TAPER = np.hanning(_LENGTH + 1)[:-1].astype(np.float32)
# Bands that overlap, as ranges of bins, from 125 Hz to the top of what the gate hears.
_EDGES = (8, 20, 36, 56, 84, 124, 176, 244)
_BANDS = [band for span in (1, 3) for band in zip(_EDGES, _EDGES[span:], strict=False)]
_BINS = slice(_EDGES[0], _EDGES[-1])
_SYLLABLE_STEPS = 3
# How far a band may rise for a syllable's length, in deviations of steady noise. That is 1.3 dB in
# the widest band and 3.3 dB in the narrowest.
_DEVIATIONS = 5.0


def _band_weights() -> Floats:
    """They turn each bin's share of the window's power into 1 at a band's limit."""
    weights = np.zeros((_EDGES[-1], len(_BANDS)), np.float32)
    for column, (first, end) in zip(weights.T, _BANDS, strict=True):
        cells = (end - first) * _SYLLABLE_STEPS
        limit = 1 + _DEVIATIONS * np.sqrt(2 / cells)  # The taper ties bins together in twos.
        column[first:end] = WINDOW_STEPS / cells / limit
    return weights[_BINS]


_WEIGHTS = _band_weights()
_SYLLABLES = sum(
    np.eye(WINDOW_STEPS - _SYLLABLE_STEPS + 1, WINDOW_STEPS, lag, np.float32)
    for lag in range(_SYLLABLE_STEPS)
)


class RoomWatch:
    """Compares each bin with its own mean, so that a loud hum or rumble hides no soft voice."""

    def __init__(self, sample_rate: float) -> None:
        self._step_frames = sample_rate * STEP_SAMPLES / SAMPLE_RATE
        self._group = int(sample_rate // _LOWEST_RATE)
        self._queue = BlockQueue()
        self._step = self._watched_steps = 0
        self._powers: RecentRows | None = None

    def append(self, block: Floats) -> None:
        """Keep (frames, channels) samples, without a copy."""
        self._queue.append(block)

    def holds(self, step: int) -> bool:
        """Whether the audio up to this step has come."""
        return self._queue.received >= step * self._step_frames

    def look_away(self, step: int) -> None:
        """Drop the audio up to this step. A whole window must then be watched again."""
        end = min(int(step * self._step_frames), self._queue.received)
        self._queue.take_pieces(end - self._queue.taken)
        self._step, self._watched_steps = step, 0

    def steady_until(self, step: int) -> bool:
        """Whether no band of any channel rose in the window that ends at this later step."""
        steps, self._step = step - self._step, step
        powers = self._spectra(steps)
        if self._powers is None:
            self._powers = RecentRows(np.zeros((WINDOW_STEPS, *powers.shape[1:]), np.float32))
        self._powers.append(powers)
        self._watched_steps += steps
        if self._watched_steps < WINDOW_STEPS:
            return False
        window = self._powers.last(WINDOW_STEPS)
        shares = window / (window.sum(axis=0) + np.float32(1e-30))
        bands = shares.reshape(-1, len(_WEIGHTS)) @ _WEIGHTS
        return bool((_SYLLABLES @ bands.reshape(WINDOW_STEPS, -1)).max() < 1)

    def _spectra(self, steps: int) -> Floats:
        """The powers of the steps that were just passed, shaped (steps, channels, bins)."""
        samples = self._queue.take(int(self._step * self._step_frames) - self._queue.taken)
        channels, length = samples.shape[1], int(self._step_frames)
        by_step = samples[: steps * length].reshape(steps, length, channels)
        groups = by_step[:, : _LENGTH * self._group].reshape(steps, _LENGTH, -1)
        sums = _summing(channels, self._group) @ groups.transpose(0, 2, 1)
        sums *= _TAPER
        powers: Floats = np.abs(np.fft.rfft(sums, norm="ortho")[..., _BINS])
        return np.square(powers, out=powers)


@cache
def _summing(channels: int, group: int) -> Floats:
    return np.tile(np.eye(channels, dtype=np.float32), group)
