"""Intervals from resampling whole speakers, since one speaker's clips are alike."""

from collections.abc import Callable

import numpy as np
import pandas as pd

_RESAMPLES = 1000


def interval(
    statistic: Callable[[pd.DataFrame], float], table: pd.DataFrame
) -> tuple[float, float] | None:
    """The 95% interval of a statistic of a table indexed by speaker, by resampling speakers."""
    groups = list(table.groupby(level=0).indices.values())
    return resampled_span(
        lambda drawn: statistic(table.iloc[np.concatenate([groups[i] for i in drawn])]), len(groups)
    )


def resampled_span(
    statistic: Callable[[np.ndarray], float], units: int, resamples: int = _RESAMPLES
) -> tuple[float, float] | None:
    """The middle 95% of a statistic of the places of so many units, drawn with replacement."""
    values = map(statistic, np.random.default_rng(0).integers(units, size=(resamples, units)))
    finite = [value for value in values if np.isfinite(value)]
    if not finite:
        return None
    low, high = np.percentile(finite, [2.5, 97.5])
    return float(low), float(high)
