"""Speaker-level figures from the table of trials."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from msgspec.structs import replace

from voxgauge.models.spec import ModelSpec
from voxgauge_train.errors import CorpusError
from voxgauge_train.evaluation.validity.boundaries import fit_boundaries

_RESAMPLES = 1000


def rows(trials: pd.DataFrame, group: str, condition: str = "clean") -> pd.DataFrame:
    return trials[(trials.set == group) & (trials.condition == condition)]


def speaker_means(clips: pd.DataFrame) -> pd.DataFrame:
    """Each speaker's `label`, and `score` as the mean over their scored clips."""
    scored = clips.dropna(subset="score")
    return scored.groupby("speaker").agg(label=("label", "first"), score=("score", "mean"))


def rated(clips: pd.DataFrame, spec: ModelSpec) -> pd.DataFrame:
    """Speaker means with a `rating`. Boundaries that were fitted on a speaker are fitted again
    without them, and a bundle without boundaries gives the speaker's commonest class."""
    speakers = speaker_means(clips)
    calibration = spec.training.get("calibration", {})

    def rating(name: str) -> str:
        scale = spec.scale
        if not scale.boundaries:
            return str(clips[clips.speaker == name].severity.mode().iloc[0])
        if name in calibration.get("speakers", ()):
            try:
                others = fit_boundaries(speakers.drop(name), scale.labels, calibration["floor"])
            except CorpusError:
                return "unrated"
            scale = replace(scale, boundaries=others)
        return str(scale.severity(speakers.score[name], {}))

    return speakers.assign(rating=[rating(name) for name in speakers.index])


def interval(
    statistic: Callable[[pd.DataFrame], float], table: pd.DataFrame
) -> tuple[float, float] | None:
    """The 95% interval of a statistic of a table indexed by speaker, by resampling speakers."""
    groups = list(table.groupby(level=0).indices.values())
    draws = np.random.default_rng(0).integers(len(groups), size=(_RESAMPLES, len(groups)))
    values = [statistic(table.iloc[np.concatenate([groups[i] for i in draw])]) for draw in draws]
    finite = [value for value in values if np.isfinite(value)]
    if not finite:
        return None
    low, high = np.percentile(finite, [2.5, 97.5])
    return float(low), float(high)
