"""How good a set of descriptors is, by the three terms of Kure and Dhonde."""

import numpy as np
from numpy.typing import NDArray

from voxgauge.features import Floats

_BINS = 16


class Fitness:
    """The mean of three terms from 0 to 1. The paper gives neither their weights nor formulas.

    Covariance is one minus the mean absolute correlation between the chosen descriptors. Entropy
    is that of each one's histogram. Separation is the variance between classes over that within.
    """

    def __init__(self, standard: Floats, classes: NDArray[np.intp]) -> None:
        """`standard` has a row for each example, and columns of mean 0 and deviation 1."""
        self._correlation = np.abs(standard.T @ standard) / len(standard)
        np.fill_diagonal(self._correlation, 0)
        self.separation = _separation(standard, classes)
        self._merit = _entropy(standard) + self.separation / (self.separation.max() + 1e-12)

    def __call__(self, chosen: NDArray[np.intp]) -> np.ndarray:
        """A value for each row of descriptor numbers."""
        count = chosen.shape[1]
        masks = np.zeros((len(chosen), len(self._merit)), np.float32)
        np.put_along_axis(masks, chosen, 1, axis=1)
        redundancy = ((masks @ self._correlation) * masks).sum(axis=1) / max(count**2 - count, 1)
        return np.asarray((1 - redundancy + masks @ self._merit / count) / 3)


def _separation(standard: Floats, classes: NDArray[np.intp]) -> np.ndarray:
    groups = [standard[classes == each] for each in np.unique(classes)]
    between = sum(len(group) * group.mean(axis=0) ** 2 for group in groups)
    within = sum(len(group) * group.var(axis=0) for group in groups)
    return np.asarray(between / (within + 1e-6))


def _entropy(standard: Floats) -> np.ndarray:
    width = standard.shape[1]
    bins = ((standard + 4) * (_BINS / 8)).clip(0, _BINS - 1).astype(np.intp)
    counts = np.bincount((bins + np.arange(width) * _BINS).ravel(), minlength=width * _BINS)
    shares = counts.reshape(width, _BINS) / len(standard)
    return np.asarray(-(shares * np.log(shares + 1e-12)).sum(axis=1) / np.log(_BINS))
