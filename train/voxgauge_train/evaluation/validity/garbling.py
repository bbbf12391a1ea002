"""Ways to make a healthy voice unintelligible. Of these, training uses only `backwards`."""

from itertools import pairwise

import numpy as np
from numpy.random import Generator
from scipy import signal

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge_train.data.augment import Acoustics
from voxgauge_train.evaluation.validity.conditions import Condition

_PIECE_SAMPLES = 2400
_MIRROR_HZ = 4000
_UNDER_MIRROR = signal.butter(8, _MIRROR_HZ - 100, fs=SAMPLE_RATE, output="sos")
_ENVELOPE = signal.butter(2, 20, fs=SAMPLE_RATE, output="sos")


def backwards(samples: Floats, acoustics: Acoustics, rng: Generator) -> np.ndarray:
    return samples[::-1]


def reversed_in_pieces(samples: Floats, acoustics: Acoustics, rng: Generator) -> np.ndarray:
    """Each 150 ms backwards."""
    edges = range(0, len(samples) + _PIECE_SAMPLES, _PIECE_SAMPLES)
    return np.concatenate([samples[start:end][::-1] for start, end in pairwise(edges)])


def spectrum_inverted(samples: Floats, acoustics: Acoustics, rng: Generator) -> np.ndarray:
    carrier = np.cos(2 * np.pi * _MIRROR_HZ * np.arange(len(samples)) / SAMPLE_RATE)
    return np.asarray(
        signal.sosfilt(_UNDER_MIRROR, signal.sosfilt(_UNDER_MIRROR, samples) * carrier)
    )


def rhythm_only(samples: Floats, acoustics: Acoustics, rng: Generator) -> np.ndarray:
    """Noise with the speech's long-term spectrum, which follows its loudness."""
    phases = np.exp(2j * np.pi * rng.random(len(samples) // 2 + 1))
    noise = np.fft.irfft(np.abs(np.fft.rfft(samples)) * phases, len(samples))
    return np.asarray(noise / noise.std() * signal.sosfilt(_ENVELOPE, np.abs(samples)))


UNINTELLIGIBLE: tuple[Condition, ...] = (
    backwards,
    reversed_in_pieces,
    spectrum_inverted,
    rhythm_only,
)
