"""Pitch, periodicity and coarse spectrum every 16 ms, by Boersma's corrected autocorrelation."""

import numpy as np
from numpy.typing import NDArray

from voxgauge.features import SAMPLE_RATE, STEP_SAMPLES, Floats

FRAMES_PER_STEP = 4
STEP_S = STEP_SAMPLES / SAMPLE_RATE
# A frame is 48 ms long, so a step's first frame reaches back this far.
LEAD_SAMPLES = 512
# The columns of a frame. Pitch is in semitones above 1 Hz, and the others after it are powers.
PITCH, PERIODICITY, POWER, SONORITY = range(4)
BANDS = slice(4, 12)
WIDTH = 12
BAND_EDGES_HZ = (60, 350, 550, 800, 1100, 1500, 2000, 2700, 3600)

_LOWEST_HZ, _HIGHEST_HZ = 65, 600
# Everything is done at half the sample rate.
_RATE, _LENGTH, _FFT = SAMPLE_RATE // 2, 384, 512
_HOP = STEP_SAMPLES // FRAMES_PER_STEP // 2
# A period's multiples correlate as well as the period does, so longer lags are handicapped.
_OCTAVE_COST = 0.04
_VOICED_PERIODICITY = 0.5
# Periodic sound this far under the loudest frame is the room, not the speaker.
_QUIETEST_VOICE = 10 ** (-28 / 10)
_LARGEST_LEAP_SEMITONES = 2.0

_WINDOW = np.hanning(_LENGTH + 2)[1:-1].astype(np.float32)
_LAGS = np.arange(_RATE // _HIGHEST_HZ - 1, _RATE // _LOWEST_HZ + 2)
_PITCHED_BINS = 1800 * _FFT // _RATE + 1
# The two outer lags are only there as neighbours.
_HANDICAP = np.pad(_OCTAVE_COST * np.log2(_LAGS[1:-1]), 1, constant_values=np.inf).astype(
    np.float32
)


def _projections() -> tuple[Floats, Floats]:
    """From a power spectrum to POWER, SONORITY and BANDS, and to each lag's autocorrelation."""
    hz = np.fft.rfftfreq(_FFT, 1 / _RATE)
    pitched = np.interp(hz, [40, 80, 900, 1800], [0, 1, 1, 0])
    # Vowels have their first two formants here, and nasals and voiced stops have little.
    sonorous = np.interp(hz, [150, 400, 2000, 3000], [0, 1, 1, 0])
    bands = np.digitize(hz, BAND_EDGES_HZ)[:, None] == np.arange(1, len(BAND_EDGES_HZ))
    taper = np.correlate(_WINDOW, _WINDOW, "full")[_LENGTH - 1 :]
    lags = np.cos(2 * np.pi * np.outer(hz, _LAGS) / _RATE) * taper[0] / taper[_LAGS]
    return (
        np.column_stack([pitched, sonorous, bands]).astype(np.float32),
        (lags * pitched[:, None])[:_PITCHED_BINS].astype(np.float32),
    )


_TO_POWERS, _TO_LAGS = _projections()


def analyse(samples: Floats) -> Floats:
    """Frames shaped (frames, WIDTH), for whole steps that come after LEAD_SAMPLES of context."""
    halved = samples[::2] + samples[1::2]
    count, size = (len(halved) - _LENGTH) // _HOP + 1, halved.itemsize
    pieces: Floats = np.ndarray((count, _LENGTH), np.float32, halved, 0, (_HOP * size, size))
    padded = np.zeros((count, _FFT), np.float32)
    np.multiply(pieces, _WINDOW, out=padded[:, :_LENGTH])
    power = np.abs(np.fft.rfft(padded, norm="ortho"))
    power *= power
    # One product for each step is too small for BLAS to wake its threads.
    by_step = power.reshape(-1, FRAMES_PER_STEP, power.shape[1])
    frames = np.empty((count, WIDTH), np.float32)
    np.add((by_step @ _TO_POWERS).reshape(count, -1), 1e-20, out=frames[:, POWER:])
    correlation = (by_step[..., :_PITCHED_BINS] @ _TO_LAGS).reshape(count, -1)
    correlation /= frames[:, POWER, None]
    frames[:, PITCH], frames[:, PERIODICITY] = _best_peaks(correlation)
    return frames


def _best_peaks(correlation: Floats) -> tuple[Floats, Floats]:
    """The pitch and height of each row's peak. The rows are worked on end to end, for speed."""
    flat = np.empty(correlation.size + 2, np.float32)
    flat[0], flat[1:-1], flat[-1] = 0, correlation.ravel(), 0
    at, rise, fall = flat[1:-1], flat[1:-1] - flat[:-2], flat[1:-1] - flat[2:]
    peaks = (rise > 0) & (fall >= 0)
    # Peaks are compared at their parabolas' tops, or a period between two lags loses to its double.
    slope = rise - fall
    shift = slope / np.maximum(2 * (rise + fall), 1e-6)
    tops = np.where(peaks, at + slope * shift / 4, -np.inf).reshape(correlation.shape) - _HANDICAP
    best = np.maximum(tops.argmax(axis=1), 1)
    place = best + np.arange(0, correlation.size, len(_LAGS))
    found = peaks[place]
    return 12 * np.log2(_RATE / (_LAGS[0] + best + shift[place] * found)), at[place] * found


def voiced_frames(frames: Floats) -> NDArray[np.bool_]:
    """The periodic frames whose pitch their neighbours confirm."""
    power, pitch = frames[:, POWER], frames[:, PITCH]
    voiced = (frames[:, PERIODICITY] > _VOICED_PERIODICITY) & (
        power > _QUIETEST_VOICE * power.max()
    )
    linked = voiced[1:] & voiced[:-1] & (np.abs(pitch[1:] - pitch[:-1]) < _LARGEST_LEAP_SEMITONES)
    three_in_a_row = linked[1:] & linked[:-1]
    return np.convolve(three_in_a_row, (True, True, True))
