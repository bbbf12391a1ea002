"""Places the class boundaries on a model's scale."""

from collections.abc import Sequence
from itertools import pairwise

import pandas as pd

from voxgauge_train.errors import CorpusError

_HEALTHY_DEVIATIONS = 2.0


def healthy_floor(speaker_scores: pd.Series) -> float:
    """The lowest score that is still within the spread of healthy speakers."""
    return float(speaker_scores.mean() - _HEALTHY_DEVIATIONS * speaker_scores.std())


def fit_boundaries(
    speakers: pd.DataFrame, labels: Sequence[str], floor: float
) -> tuple[float, ...]:
    """Midway between the classes' mean scores, but never so high as to call healthy voices mild.

    `speakers` has a `label` and a mean `score` for each speaker.
    """
    means = speakers.groupby("label").score.mean().reindex(labels)
    if means.iloc[[0, -1]].isna().any():
        raise CorpusError(f"boundaries need scored speakers labelled {labels[0]} and {labels[-1]}")
    centres = means.interpolate().tolist()
    boundaries = [min(floor, (centres[0] + centres[1]) / 2)]
    for upper, lower in pairwise(centres[1:]):
        # A class whose speakers lie above its boundary still keeps a band below it.
        boundaries.append(min(boundaries[-1], (min(upper, boundaries[-1]) + lower) / 2))
    return tuple(round(boundary, 1) for boundary in boundaries)
