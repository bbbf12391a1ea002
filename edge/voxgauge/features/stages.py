"""The steps from samples to log-mel. Each carries its own state from one block to the next."""

import numpy as np

from voxgauge.features.filters import mel_filters
from voxgauge.features.front_end import SAMPLE_RATE, Floats, FrontEnd

POWER_FLOOR = np.float32(np.finfo(np.float64).eps)
_NATS_PER_DB = np.log(10) / 10
_PEAK_DECAY_DB_PER_S = 8.0
# A peak under this is digital silence or rounding, which must not be raised to full scale.
_QUIETEST_PEAK = float(np.log(1e-10))
_BANDS_PER_PRODUCT = 32


class Spectra:
    """Samples to power spectra. The stream starts in silence, so frames end on whole hops."""

    def __init__(self, front_end: FrontEnd) -> None:
        self._front_end = front_end
        length = front_end.frame_samples
        window = np.hanning(length + 1)[:-1] if front_end.window == "hann" else np.ones(length)
        self._window = window.astype(np.float32)
        self.reset()

    def reset(self) -> None:
        overlap = self._front_end.frame_samples - self._front_end.hop_samples
        self._carry = np.zeros(overlap + 1, np.float32)  # Pre-emphasis needs one more sample.

    def push(self, samples: Floats) -> Floats:
        length, hop = self._front_end.frame_samples, self._front_end.hop_samples
        joined = np.concatenate((self._carry, samples))
        count = (len(joined) - 1 - length) // hop + 1
        self._carry = joined[count * hop :]
        signal = joined[1:]
        if self._front_end.preemphasis:
            signal = signal - np.float32(self._front_end.preemphasis) * joined[:-1]
        size = signal.itemsize
        frames: Floats = np.ndarray((count, length), np.float32, signal, 0, (hop * size, size))
        # "ortho" gives power over the FFT length, and keeps NumPy on its single-precision loop.
        spectra = np.fft.rfft(frames * self._window, self._front_end.fft_samples, norm="ortho")
        power: Floats = np.abs(spectra)
        return np.square(power, out=power)


class LogMel:
    """Power spectra to log-mel frames, relative to a decaying peak if the front end has a range."""

    def __init__(self, front_end: FrontEnd) -> None:
        self._front_end = front_end
        self._decay = _PEAK_DECAY_DB_PER_S * _NATS_PER_DB * front_end.hop_samples / SAMPLE_RATE
        # Products over the non-zero blocks are a quarter of the work, and small enough that
        # BLAS does not wake threads, which would then spin.
        filters = mel_filters(front_end)
        self._blocks = []
        for first in range(0, front_end.bands, _BANDS_PER_PRODUCT):
            bands = slice(first, first + _BANDS_PER_PRODUCT)
            used = np.flatnonzero(filters[:, bands].any(axis=1))
            bins = slice(used.min(initial=len(filters)), used.max(initial=0) + 1)
            self._blocks.append((bins, bands, filters[bins, bands].copy()))
        self.reset()

    def reset(self) -> None:
        self._peak = _QUIETEST_PEAK

    def skip(self, samples: int) -> None:
        self._peak -= self._decay * samples / self._front_end.hop_samples

    def push(self, power: Floats) -> Floats:
        mel = np.empty((len(power), self._front_end.bands), np.float32)
        for bins, bands, weights in self._blocks:
            np.matmul(power[:, bins], weights, out=mel[:, bands])
        np.log(np.maximum(mel, POWER_FLOOR, out=mel), out=mel)
        if self._front_end.range_db is not None and len(mel):
            self._follow_peak(mel, self._front_end.range_db * _NATS_PER_DB / 2)
        return mel

    def _follow_peak(self, mel: Floats, half_range: float) -> None:
        decay = np.arange(1, len(mel) + 1) * self._decay
        rises = np.maximum(mel.max(axis=1), _QUIETEST_PEAK) + decay
        rises[0] = max(rises[0], self._peak)
        peaks = np.maximum.accumulate(rises) - decay
        self._peak = peaks[-1]
        mel -= (peaks - half_range).astype(np.float32)[:, None]
        mel *= np.float32(1 / half_range)
        np.maximum(mel, -1, out=mel)
