"""Tells one sustained sound of the voice from talk, and from a machine's hum."""

import numpy as np

from voxgauge.features import Floats
from voxgauge.tasks.contour import BANDS, LOWEST_VOICE, PERIODICITY, PITCHES, VOICED, decibels

_GROUP = 6  # Frames.
# Bands this far under the strongest hold mostly noise, whose changes mean nothing.
_DEPTH = 10 ** (-30 / 10)
_STEADIEST_VOICE_SEMITONES = 0.06
_MAINS = 12 * np.log2([60, 100, 120, 150, 180])


def restlessness_db(frames: Floats, *, colour_only: bool = False) -> float:
    """How far the spectrum typically moves in the time of half a syllable."""
    bands = frames[: len(frames) // _GROUP * _GROUP, BANDS]
    means = bands.reshape(-1, _GROUP, bands.shape[1]).mean(axis=1)
    levels = decibels(means + _DEPTH * means.max(axis=1, keepdims=True))
    if colour_only:
        levels -= levels.mean(axis=1, keepdims=True)
    return float(np.median(np.abs(levels[2:] - levels[:-2]).mean(axis=1)))


def is_hum(frames: Floats, pitches: Floats) -> bool:
    """Lower than any voice, or steadier and without the first formant of an open vowel."""
    low, median, high = np.percentile(pitches, [25, 50, 75])
    if median < LOWEST_VOICE:
        return True
    bands = frames[:, BANDS].sum(axis=0)
    return bool(high - low < _STEADIEST_VOICE_SEMITONES and bands[0] > 3 * bands[1:].sum())


def is_background(frames: Floats) -> bool:
    """Whether these frames hold only noise, or the hum of the mains."""
    if frames[:, PERIODICITY].mean() < VOICED:
        return True
    pitches = frames[:, PITCHES.start]
    return bool(np.abs(np.median(pitches) - _MAINS).min() < 0.25) and is_hum(frames, pitches)
