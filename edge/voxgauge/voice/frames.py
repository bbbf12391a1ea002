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
_HANDICAP = (_OCTAVE_COST * np.log2(_LAGS[1:-1])).astype(np.float32)


def _projection() -> Floats:
    """From a power spectrum to POWER, SONORITY, BANDS, and then the autocorrelation at each lag."""
    hz = np.fft.rfftfreq(_FFT, 1 / _RATE)
    pitched = np.interp(hz, [40, 80, 900, 1800], [0, 1, 1, 0])
    # Vowels have their first two formants here, and nasals and voiced stops have little.
    sonorous = np.interp(hz, [150, 400, 2000, 3000], [0, 1, 1, 0])
    bands = np.digitize(hz, BAND_EDGES_HZ)[:, None] == np.arange(1, len(BAND_EDGES_HZ))
    taper = np.correlate(_WINDOW, _WINDOW, "full")[_LENGTH - 1 :]
    lags = np.cos(2 * np.pi * np.outer(hz, _LAGS) / _RATE) * taper[0] / taper[_LAGS]
    return np.column_stack([pitched, sonorous, bands, lags * pitched[:, None]]).astype(np.float32)


_PROJECTION = _projection()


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
    projected = (by_step @ _PROJECTION).reshape(count, -1)
    frames = np.empty((count, WIDTH), np.float32)
    frames[:, POWER:] = projected[:, : WIDTH - POWER] + 1e-20
    correlation = projected[:, WIDTH - POWER :] / frames[:, POWER, None]
    before, at, after = correlation[:, :-2], correlation[:, 1:-1], correlation[:, 2:]
    peaks = (at > before) & (at >= after)
    # Peaks are compared at their parabolas' tops, or a period between two lags loses to its double.
    slope = after - before
    shift = slope / np.maximum(4 * at - 2 * (before + after), 1e-6) * peaks
    best = np.where(peaks, at + slope * shift / 4 - _HANDICAP, -2).argmax(axis=1)
    place = np.arange(count), best
    frames[:, PITCH] = 12 * np.log2(_RATE / (_LAGS[1] + best + shift[place]))
    frames[:, PERIODICITY] = at[place] * peaks[place]
    return frames


def voiced_frames(frames: Floats) -> NDArray[np.bool_]:
    """The periodic frames whose pitch their neighbours confirm."""
    power, pitch = frames[:, POWER], frames[:, PITCH]
    voiced = (frames[:, PERIODICITY] > _VOICED_PERIODICITY) & (
        power > _QUIETEST_VOICE * power.max()
    )
    linked = voiced[1:] & voiced[:-1] & (np.abs(pitch[1:] - pitch[:-1]) < _LARGEST_LEAP_SEMITONES)
    three_in_a_row = linked[1:] & linked[:-1]
    return np.convolve(three_in_a_row, (True, True, True))
