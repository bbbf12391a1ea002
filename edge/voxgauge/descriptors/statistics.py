"""Reduces contours, which have a value for each frame, to a few numbers each."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from voxgauge.descriptors.clip import FRAMES, FRAMES_PER_S
from voxgauge.features import Floats

Flags = NDArray[np.bool_]

# `change` is the mean size of the step between neighbouring frames, and `bend` that of its step.
ALL = ("mean", "sd", "p10", "p90", "change", "bend", "median", "skew", "change_sd", "slope")
TINY = 1e-9
_TAPER = np.hanning(FRAMES + 2)[1:-1]


def named(contours: Sequence[str], statistics: Sequence[str] = ALL) -> list[str]:
    return [f"{contour}_{statistic}" for contour in contours for statistic in statistics]


def summarise(contours: np.ndarray, chosen: Flags, statistics: Sequence[str] = ALL) -> Floats:
    """The statistics of (frames, contours) over the chosen frames, in the order of `named`."""
    rows = contours[chosen]
    if not len(rows):
        return np.zeros(contours.shape[1] * len(statistics), np.float32)
    ordered, mean = np.sort(rows, axis=0), mean_of(rows)
    centred = rows - mean
    squares = centred * centred
    sd = np.sqrt(mean_of(squares))
    steps = np.abs(differences(contours, chosen, 1))
    change = mean_of(steps)
    seconds = np.flatnonzero(chosen) / FRAMES_PER_S
    seconds -= seconds.mean()
    found = {
        "mean": mean,
        "sd": sd,
        "p10": ordered[len(rows) // 10],
        "p90": ordered[-1 - len(rows) // 10],
        "change": change,
        "bend": mean_of(np.abs(differences(contours, chosen, 2))),
        "median": ordered[len(rows) // 2],
        "skew": mean_of(squares * centred) / (sd**3 + 1e-6),
        "change_sd": np.sqrt(mean_of(np.square(steps - change))),
        "slope": seconds @ centred / (seconds @ seconds + 0.01),
    }
    return np.array([found[name] for name in statistics], np.float32).T.ravel()


def differences(contours: np.ndarray, chosen: Flags, order: int) -> np.ndarray:
    """Differences within unbroken runs of chosen frames."""
    for _ in range(order):
        contours, chosen = contours[1:] - contours[:-1], chosen[1:] & chosen[:-1]
    return contours[chosen]


def mean_of(rows: np.ndarray) -> np.ndarray:
    """Zero where there are no rows."""
    return np.asarray(rows.sum(axis=0) / max(len(rows), 1))


def runs(flags: Flags) -> list[float]:
    """The flags' share, and the number, longest and mean length in seconds of their runs."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    lengths = (edges[1::2] - edges[::2]) / FRAMES_PER_S
    return [flags.mean(), len(lengths), lengths.max(initial=0), float(mean_of(lengths))]


def modulation(contour: np.ndarray, edges_hz: Sequence[int]) -> np.ndarray:
    """The log share of a contour's movement from each rate up to the next. A bin is about 1 Hz."""
    power = np.abs(np.fft.rfft((contour - contour.mean()) * _TAPER)) ** 2
    bands = np.add.reduceat(power, edges_hz)
    return np.asarray(np.log(bands / (bands.sum() + TINY) + 1e-4))
