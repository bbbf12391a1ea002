"""Time-domain descriptors: the waveform's shape, and the rhythm of its envelope."""

import numpy as np

from voxgauge.descriptors.clip import FRAMES
from voxgauge.descriptors.statistics import TINY, Flags, modulation, named, runs, summarise
from voxgauge.features import Floats

_CONTOURS = (
    "energy",
    "zero_crossings",
    "teager_energy",
    "crest",
    "kurtosis",
    "hjorth_mobility",
    "hjorth_complexity",
)
_RATES_HZ = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 22)

NAMES = [
    *named(_CONTOURS),
    *(f"envelope_modulation_{hz}hz" for hz in _RATES_HZ),
    *named(["sound"], ["share", "runs", "longest_s", "mean_s"]),
    "envelope_peaks",
]


def describe(clip: Floats, sounding: Flags) -> np.ndarray:
    frames = clip.reshape(FRAMES, -1)
    slope = np.diff(frames)
    squares = frames * frames
    power, slope_power, bend_power = (
        np.einsum("ij,ij->i", each, each) / each.shape[1] + TINY
        for each in (frames, slope, np.diff(slope))
    )
    teager = np.abs(squares[:, 1:-1] - frames[:, :-2] * frames[:, 2:]).mean(axis=1)
    mobility = np.sqrt(slope_power / power)
    contours = np.column_stack(
        [
            np.log(power),
            np.diff(np.signbit(frames)).mean(axis=1),
            np.log(teager + TINY),
            np.log(squares.max(axis=1) / power + 1),
            np.log((squares * squares).mean(axis=1) / power**2 + 1),
            mobility,
            np.log(np.sqrt(bend_power / slope_power) / mobility),
        ]
    )
    # The floor keeps the depth of the pauses, which is the room's, out of the rhythm.
    envelope = np.convolve(np.log(power + power.max() / 100), [0.25, 0.5, 0.25], "valid")
    envelope = np.pad(envelope, 1, "edge")
    peaks = (np.diff(np.sign(np.diff(envelope))) < 0) & sounding[1:-1]
    return np.concatenate(
        [
            summarise(contours, sounding),
            modulation(envelope, _RATES_HZ),
            runs(sounding),
            [peaks.sum() / sounding.sum()],
        ]
    )
