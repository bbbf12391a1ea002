"""What the network should answer for each clip."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from voxgauge.features import Floats
from voxgauge_train.data.corpora import Clip
from voxgauge_train.data.labels import class_of
from voxgauge_train.errors import CorpusError
from voxgauge_train.papers.recipe import Recipe


def targets(clips: Sequence[Clip], recipe: Recipe) -> Floats:
    """Class probabilities, shaped (clips, labels)."""
    values, labels = recipe.scale.values, recipe.labels
    rows = np.zeros((len(clips), len(labels)), np.float32)
    for row, clip in zip(rows, clips, strict=True):
        label = clip.label or recipe.unlabelled_as
        if recipe.soft_targets and "score" in clip.extra:
            row[:] = soft_target(_score(clip), values)
        elif label is None:
            raise CorpusError(
                f"{clip.path}: has no label; add a severity column, or set unlabelled_as"
            )
        elif (place := class_of(label, labels)) is not None:
            row[place] = 1
        else:
            raise CorpusError(
                f"{clip.path}: its label {label!r} is not one of the recipe's labels"
                f" ({', '.join(recipe.labels)})"
            )
    return rows


def soft_target(score: float, values: Sequence[float]) -> Floats:
    """Shares of the two classes around `score`, such that their expected value is `score`."""
    position = np.interp(-score, np.negative(values), np.arange(len(values)))
    return (1 - np.abs(np.arange(len(values)) - position)).clip(min=0).astype(np.float32)


def balancing_weights(rows: Floats) -> Floats:
    """A weight for each class, which gives every class that occurs the same total."""
    totals = rows.sum(axis=0)
    return np.asarray(len(rows) / np.count_nonzero(totals) / np.maximum(totals, 1), np.float32)


def _score(clip: Clip) -> float:
    text = unicodedata.normalize("NFKC", clip.extra["score"])
    try:
        score = float(text.replace(",", "."))  # Under 1000, a comma can only be a decimal mark.
    except ValueError:
        score = np.nan
    if not 0 <= score <= 100:
        raise CorpusError(f"{clip.path}: its score {text!r} is not a number from 0 to 100")
    return score
