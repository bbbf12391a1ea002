"""Phonatory descriptors, from the runtime's pitch frames.

Jitter and shimmer compare frames 16 ms apart, not single cycles, so they are not Praat's.
"""

import numpy as np

from voxgauge.descriptors.statistics import (
    TINY,
    differences,
    mean_of,
    modulation,
    named,
    runs,
    summarise,
)
from voxgauge.features import Floats
from voxgauge.voice.frames import BANDS, PERIODICITY, PITCH, POWER, SONORITY, voiced_frames

_CONTOURS = (
    "pitch",
    "periodicity",
    "harmonicity",
    "voice_power",
    "sonority",
    "low_harmonics",
    "alpha_ratio",
)
_ORDERS = (1, 2, 4)
_RATES_HZ = (1, 3, 7, 13)
_REFERENCE_PITCH = 12 * np.log2(150)

NAMES = [
    *named(_CONTOURS),
    *named(["voiced"], ["share", "runs", "longest_s", "mean_s"]),
    *(f"{name}_order{order}" for order in _ORDERS for name in ("jitter", "shimmer")),
    *(f"pitch_modulation_{hz}hz" for hz in _RATES_HZ),
    "pitch_power_correlation",
    "voiced_power_share",
]


def describe(frames: Floats) -> np.ndarray:
    """`frames` come from `voxgauge.voice.frames.analyse`. With no voice, the result is zeros."""
    voiced = voiced_frames(frames)
    if not voiced.any():
        return np.zeros(len(NAMES), np.float32)
    periodicity = frames[:, PERIODICITY].clip(0.01, 0.999)
    power, bands = frames[:, POWER], frames[:, BANDS] + TINY
    pitch, level = frames[:, PITCH] - _REFERENCE_PITCH, np.log(power + TINY)
    contours = np.column_stack(
        [
            pitch,
            periodicity,
            np.log(periodicity / (1 - periodicity)),
            level,
            np.log(frames[:, SONORITY] + TINY) - level,
            np.log(bands[:, 0] / bands[:, 1:3].sum(axis=1)),
            np.log(bands[:, 4:].sum(axis=1) / bands[:, :4].sum(axis=1)),
        ]
    )
    pair = np.column_stack([pitch, level])
    # A mean of roots is little moved by a jump of an octave.
    perturbations = [mean_of(np.abs(differences(pair, voiced, n)) ** 0.5) for n in _ORDERS]
    places = np.flatnonzero(voiced)
    centred = pair[voiced] - mean_of(pair[voiced])
    products = centred.T @ centred
    return np.concatenate(
        [
            summarise(contours, voiced),
            runs(voiced),
            *perturbations,
            modulation(np.interp(np.arange(len(pitch)), places, pitch[voiced]), _RATES_HZ),
            [products[0, 1] / np.sqrt(products[0, 0] * products[1, 1] + TINY)],
            [power[voiced].sum() / power.sum()],
        ]
    )
