"""Changes of pace, by methods that training does not use. They must leave the score."""

import numpy as np
import parselmouth
from numpy.random import Generator
from parselmouth.praat import call
from scipy import signal

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge_train.data.activity import FRAME_SAMPLES, active_frames, frame_power
from voxgauge_train.data.augment import Acoustics
from voxgauge_train.evaluation.validity.conditions import Condition

_PAUSE_SAMPLES = int(0.4 * SAMPLE_RATE)
_SHORTEST_WORD_FRAMES = 16


def lengthened(samples: np.ndarray, factor: float) -> np.ndarray:
    """By Praat's pitch-synchronous overlap-add."""
    sound = parselmouth.Sound(samples.astype(float), SAMPLE_RATE)
    return np.asarray(call(sound, "Lengthen (overlap-add)", 60, 500, factor).values[0])


def slower(samples: Floats, acoustics: Acoustics, rng: Generator) -> np.ndarray:
    return lengthened(samples, 1 / 0.65)


def faster(samples: Floats, acoustics: Acoustics, rng: Generator) -> np.ndarray:
    return lengthened(samples, 1 / 1.4)


def paused(samples: Floats, acoustics: Acoustics, rng: Generator) -> np.ndarray:
    """0.4 s of the recording's own background in each deep dip, at most four a second."""
    level, spoken = 10 * np.log10(frame_power(samples)), np.flatnonzero(active_frames(samples))
    dips, _ = signal.find_peaks(-level, prominence=15, distance=_SHORTEST_WORD_FRAMES)
    dips = dips[(dips > spoken.min(initial=len(level))) & (dips < spoken.max(initial=0))]
    frames = samples[: len(level) * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)
    spectrum = np.abs(np.fft.rfft(frames[level <= np.percentile(level, 10)])).mean(axis=0)
    colour = np.fft.fftshift(np.fft.irfft(spectrum)) / FRAME_SAMPLES**0.5
    pieces = []
    for piece in np.split(samples, dips * FRAME_SAMPLES + FRAME_SAMPLES // 2):
        pieces += [piece, signal.fftconvolve(rng.normal(size=_PAUSE_SAMPLES), colour, "same")]
    return np.concatenate(pieces[:-1])


PACES: tuple[Condition, ...] = (slower, faster, paused)
