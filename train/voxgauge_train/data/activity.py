"""Where a clean recording has speech, from its level alone. This labels training audio."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from voxgauge.features import Floats

FRAME_SAMPLES = 256
_UNDER_PEAK_DB = 28.0
_OVER_FLOOR_DB = 9.0
_LONGEST_CLOSURE_FRAMES = 11
_SHORTEST_SOUND_FRAMES = 5


def frame_power(samples: Floats, size: int = FRAME_SAMPLES) -> NDArray[np.float64]:
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    return frames.var(axis=1).astype(np.float64) + 1e-14


def active_frames(samples: Floats) -> NDArray[np.bool_]:
    """One flag for each 16 ms. Stop closures count as speech, and clicks do not."""
    level = 10 * np.log10(frame_power(samples))
    floor, peak = np.percentile(level, [5, 99])
    threshold = max(peak - _UNDER_PEAK_DB, min(floor + _OVER_FLOOR_DB, peak - 15))
    margin = _LONGEST_CLOSURE_FRAMES
    active = ndimage.binary_closing(np.pad(level > threshold, margin), np.ones(margin))
    return ndimage.binary_opening(active, np.ones(_SHORTEST_SOUND_FRAMES))[margin:-margin]


def speech_power(samples: Floats) -> float:
    """The mean power while speaking, so that pauses do not change a signal-to-noise ratio."""
    if len(samples) < FRAME_SAMPLES:
        return float(np.mean(samples**2))
    power = frame_power(samples)
    return float(power[power > power.max() * 10 ** (-_UNDER_PEAK_DB / 10)].mean())
