"""Speaker-level figures from the table of trials."""

import pandas as pd
from msgspec.structs import replace

from voxgauge.models.spec import ModelSpec
from voxgauge_train.errors import CorpusError
from voxgauge_train.evaluation.validity.boundaries import fit_boundaries


def rows(trials: pd.DataFrame, group: str, condition: str = "clean") -> pd.DataFrame:
    return trials[(trials.set == group) & (trials.condition == condition)]


def speaker_means(clips: pd.DataFrame) -> pd.DataFrame:
    """Each speaker's `label`, and `score` as the mean over their scored clips."""
    scored = clips.dropna(subset="score")
    return scored.groupby("speaker").agg(label=("label", "first"), score=("score", "mean"))


def rated(clips: pd.DataFrame, spec: ModelSpec, *, refit: bool = True) -> pd.DataFrame:
    """Speaker means with a `rating`. Boundaries that were fitted on a speaker are fitted again
    without them, and a bundle without boundaries gives the speaker's commonest class."""
    speakers = speaker_means(clips)
    calibration = spec.training.get("calibration", {})

    def rating(name: str) -> str:
        scale = spec.scale
        if not scale.boundaries:
            return str(clips[clips.speaker == name].severity.mode().iloc[0])
        if refit and name in calibration.get("speakers", ()):
            try:
                others = fit_boundaries(speakers.drop(name), scale.labels, calibration["floor"])
            except CorpusError:
                return "unrated"
            scale = replace(scale, boundaries=others)
        return str(scale.severity(speakers.score[name], {}))

    return speakers.assign(rating=[rating(name) for name in speakers.index])
