"""Wavelet denoising by soft thresholds."""

import numpy as np
import pywt

from voxgauge.features import Floats

LEVELS = 6
_WAVELET = pywt.Wavelet("db8")
_BLOCKS = 32
_NOISE_BLOCKS = 3


def denoise(clip: Floats) -> tuple[Floats, list[Floats]]:
    """The cleaned clip, and its coefficients from the coarsest to the finest.

    A sound that never varies counts as noise. The length must be a multiple of 2048.
    """
    coarse, *details = pywt.wavedec(clip, _WAVELET, "periodization", LEVELS)
    coefficients = [coarse, *map(_shrunk, details)]
    return pywt.waverec(coefficients, _WAVELET, "periodization"), coefficients


def _shrunk(detail: Floats) -> Floats:
    """BayesShrink. Rooms are not white, so each level's noise is that of its quietest blocks."""
    power = np.sort(np.square(detail).reshape(_BLOCKS, -1).mean(axis=1))
    noise = power[:_NOISE_BLOCKS].mean()
    threshold = noise / np.sqrt(power.mean() - noise + 1e-12)
    shrunk: Floats = detail - detail.clip(-threshold, threshold)
    return shrunk
