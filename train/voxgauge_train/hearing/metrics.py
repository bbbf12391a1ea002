"""The Clarity Prediction Challenge's measures of agreement."""

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike
from scipy import stats


class Agreement(Struct, frozen=True):
    """The correlations are None where either side is constant."""

    count: int
    rmse: float
    pearson: float | None
    kendall: float | None

    def __str__(self) -> str:
        return f"RMSE {self.rmse}, Pearson {self.pearson}, Kendall {self.kendall} (n={self.count})"


def agreement(predicted: ArrayLike, wanted: ArrayLike) -> Agreement:
    ours, theirs = np.asarray(predicted, float), np.asarray(wanted, float)
    rmse = round(float(np.sqrt(np.mean((ours - theirs) ** 2))), 2)
    if not (np.ptp(ours) and np.ptp(theirs)):
        return Agreement(len(ours), rmse, None, None)
    pearson, kendall = (
        round(float(measure(ours, theirs).statistic), 3)
        for measure in (stats.pearsonr, stats.kendalltau)
    )
    return Agreement(len(ours), rmse, pearson, kendall)
