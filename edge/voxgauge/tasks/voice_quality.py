"""Cepstral peak prominence and harmonics-to-noise ratio, frame by frame, on Praat's scales.

CPPS has the settings of Murton, Hillman and Mehta (2020), so that their cut-off applies.
"""

import numpy as np

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.tasks.contour import SPAN, middle, peaks

# The cepstrum is of the band under 5 kHz, so its quefrencies are 0.1 ms apart.
_CEPSTRAL_RATE = 10_000
_BINS, _FFT = 513, 1638  # Praat's spacing of bins, which matters for a high voice.
_GAUSSIAN = (np.exp(-48 * np.linspace(-0.5, 0.5, SPAN) ** 2) - np.exp(-12)).astype(np.float32)
_EMPHASIS = np.abs(1 - np.exp(-2 * np.pi * 50 / _CEPSTRAL_RATE - 1j * np.linspace(0, np.pi, _BINS)))
_SMOOTHING = np.array([0.5, *[1] * 9, 0.5]) / 10  # Over 1 ms.
_PEAK_FROM, _PEAK_TO = _CEPSTRAL_RATE // 330, _CEPSTRAL_RATE // 60 + 2
_TREND_FROM = 10

# The correlation is over one period of 75 Hz, for lags up to as long.
_PERIOD = SAMPLE_RATE // 75
_REACH, _FINENESS = 24, 4
_LAG_COUNT = _PERIOD + _REACH
_FINE_LAGS = np.arange(12, _PERIOD, 1 / _FINENESS)


def _interpolation() -> Floats:
    """A correlation near 1 must be read between its samples, or a clean voice seems noisy."""
    distances = np.arange(_LAG_COUNT)[:, None] - _FINE_LAGS
    reach = np.minimum(_FINE_LAGS, _REACH)
    weights = np.sinc(distances) * (1 + np.cos(np.pi * np.clip(distances / reach, -1, 1)))
    return np.asarray(weights / weights.sum(axis=0))


_INTERPOLATION = _interpolation()


def cepstral_prominence(rows: Floats) -> Floats:
    """In dB, for rows of SPAN samples."""
    spectra = np.abs(np.fft.rfft(rows * _GAUSSIAN, _FFT)[:, :_BINS]) * _EMPHASIS
    cepstra = np.fft.irfft(np.log(spectra + 1e-12))[:, :_BINS] ** 2
    reach = len(_SMOOTHING) // 2
    padded = np.pad(cepstra, ((0, 0), (reach, reach)), mode="edge")
    smooth = np.convolve(padded.ravel(), _SMOOTHING, "same").reshape(padded.shape)[:, reach:-reach]
    levels = 10 * np.log10(smooth + 1e-30)
    # Theil's line, through the medians of the slopes from each point to the one half-way on.
    half = (_BINS - _TREND_FROM) // 2
    slopes = np.median(levels[:, -half:] - levels[:, -2 * half : -half], axis=1) / half
    flattened = levels - slopes[:, None] * np.arange(_BINS)
    trend = np.median(flattened[:, _TREND_FROM:], axis=1)
    peak = _PEAK_FROM + levels[:, _PEAK_FROM:_PEAK_TO].argmax(axis=1)
    return np.asarray(flattened[np.arange(len(rows)), peak] - trend, np.float32)


def harmonicity(rows: Floats) -> Floats:
    """In dB, by forward cross-correlation."""
    pieces = middle(rows, _PERIOD + _LAG_COUNT).astype(np.float64)
    pieces -= pieces.mean(axis=1, keepdims=True)
    spectra = np.fft.rfft(pieces, 512) * np.fft.rfft(pieces[:, :_PERIOD], 512).conj()
    sums = np.pad(np.cumsum(pieces**2, axis=1), ((0, 0), (1, 0)))
    energies = sums[:, _PERIOD:-1] - sums[:, :_LAG_COUNT]
    correlation = np.fft.irfft(spectra)[:, :_LAG_COUNT] / np.sqrt(
        energies * energies[:, :1] + 1e-30
    )
    tops = peaks(correlation @ _INTERPOLATION)[1]
    best = np.where(tops > 1, 2 - tops, tops).max(axis=1).clip(0.01, 1 - 1e-6)
    return np.asarray(10 * np.log10(best / (1 - best)), np.float32)
