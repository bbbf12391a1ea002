"""MBSTOI, the modified binaural short-time objective intelligibility (Andersen and others, 2018).

For each band and 384 ms, the listener subtracts one ear from the other with the delay and gain
that bring the speech out best, or else uses the better ear. Every power after that subtraction is
a weighted sum of ten covariances, so trying all delays and gains is one matrix product.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from voxgauge.features import Floats
from voxgauge.intrusive.cochlea import RATE

_RATE, _FRAME, _HOP, _FRAMES_A_SEGMENT = 10_000, 256, 128, 30
_WINDOW = np.hanning(_FRAME + 2)[1:-1].astype(np.float32)
_SPEECH_RANGE_DB = 40
_CENTRES_HZ = 150 * 2 ** (np.arange(15) / 3)
_EDGES = np.rint(150 * 2 ** (np.arange(-0.5, 15) / 3) * 2 * _FRAME / _RATE).astype(int)
_SEGMENTS_AT_ONCE = 48  # Their products stay in the processor's cache.


def mbstoi(clean: Floats, processed: Floats) -> float | None:
    """Both are shaped (2, samples), aligned and at 24 kHz. None for under 0.4 s of speech."""
    frames = _frames(_resampled(np.vstack([clean / clean.std(), processed / processed.std()])))
    energies = np.vecdot(frames[:2], frames[:2])
    floors = energies.max(axis=1, keepdims=True) * 10 ** (-_SPEECH_RANGE_DB / 10)
    frames = frames[:, (energies > floors).any(axis=0)]
    if frames.shape[1] <= _FRAMES_A_SEGMENT:
        return None
    joined = np.zeros((4, frames.shape[1] + 1, _HOP), np.float32)
    joined[:, :-1] = frames[..., :_HOP]
    joined[:, 1:] += frames[..., _HOP:]
    spectra = fft.rfft(_frames(joined.reshape(4, -1)), 2 * _FRAME)[..., : _EDGES[-1]]
    bands = zip(_segments(*spectra[:2]), _segments(*spectra[2:]), _WEIGHTS, strict=True)
    return max(float(np.mean([_correlations(*band) for band in bands])), 0.0)


def _resampled(signals: Floats) -> Floats:
    """An ideal filter, since the top band ends close to half the new rate."""
    periods = fft.next_fast_len(-(-signals.shape[1] * 2000 // RATE), real=True)
    spectra = fft.rfft(signals, periods * RATE // 2000)
    return np.asarray(fft.irfft(spectra, periods * _RATE // 2000))[
        :, : signals.shape[1] * _RATE // RATE + 1
    ]


def _frames(signals: Floats) -> Floats:
    return np.asarray(sliding_window_view(signals[:, :-1], _FRAME, axis=1)[:, ::_HOP] * _WINDOW)


def _segments(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Each ear's power and the two parts of their cross-power, as (band, segment, 4, frame)."""
    cross = left * right.conj()
    powers = np.array([np.abs(left) ** 2, np.abs(right) ** 2, cross.real, cross.imag])
    bands = np.add.reduceat(powers, _EDGES[:-1], axis=2).transpose(2, 1, 0).astype(float)
    return sliding_window_view(bands, _FRAMES_A_SEGMENT, axis=1)


def _correlations(clean: np.ndarray, processed: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Of one band's envelopes, for each segment."""
    clean, processed = (each - each.mean(axis=2, keepdims=True) for each in (clean, processed))
    xx, yy, xy = (
        _terms(a, b) for a, b in [(clean, clean), (processed, processed), (clean, processed)]
    )
    best = np.empty(len(xx), int)
    single = [(each / (each[:, :2].sum(axis=1, keepdims=True) + 1e-200)) for each in (xx, yy)]
    first, second, grid = (each.astype(np.float32) for each in (*single, weights))
    with np.errstate(divide="ignore", invalid="ignore"):
        for start in range(0, len(xx), _SEGMENTS_AT_ONCE):
            some = slice(start, start + _SEGMENTS_AT_ONCE)
            ratios = first[some] @ grid
            ratios /= second[some] @ grid
            best[some] = ratios.argmax(axis=1)
        # The left ear alone, the right ear alone, and the best subtraction.
        speech, heard, shared = (
            np.column_stack([each[:, :2], np.vecdot(each, weights.T[best])])
            for each in (xx, yy, xy)
        )
        # An ear that is silent here has nothing to offer, however little noise it has.
        chosen = np.where(heard > 0, speech / heard, -1).argmax(axis=1)
        correlations = (shared / np.sqrt(speech * heard))[np.arange(len(xx)), chosen]
    return np.asarray(np.nan_to_num(correlations, posinf=0, neginf=0))


def _terms(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    products = first @ second.mT
    both = products + products.mT
    rows, columns = (0, 1, 0, 0, 0, 1, 1, 2, 3, 2), (0, 1, 1, 2, 3, 2, 3, 2, 3, 3)
    return np.asarray(np.where(np.equal(rows, columns), 0.5, 1) * both[:, rows, columns])


def _weights(centre_hz: float) -> np.ndarray:
    """What each of `_terms` adds for each delay and gain, which the listener sets with errors."""
    delay_s = np.tile(np.linspace(-1e-3, 1e-3, 100), 40)
    gain_db = np.repeat(np.linspace(-20, 20, 40), 100)
    phase, gain = 2 * np.pi * centre_hz * delay_s, 10 ** (gain_db / 20)
    gain_error = 2 * (np.log(10) / 20 * 1.5 * (1 + (np.abs(gain_db) / 13) ** 1.6)) ** 2
    phase_error = 2 * (2 * np.pi * centre_hz * 65e-6 * (1 + np.abs(delay_s) / 1.6e-3)) ** 2
    alone, once = np.exp(2 * gain_error), -2 * np.exp((gain_error - phase_error) / 2)
    twice = 2 * np.exp(-2 * phase_error) * np.exp(2j * phase)
    crossed = [once * side * part(phase) for side in (gain, 1 / gain) for part in (np.cos, np.sin)]
    powers = [alone * gain**2, alone / gain**2, np.ones_like(gain)]
    return np.array([*powers, *crossed, 2 + twice.real, 2 - twice.real, twice.imag])


_WEIGHTS = [_weights(centre_hz) for centre_hz in _CENTRES_HZ]
