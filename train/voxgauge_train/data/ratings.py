"""Continuous ratings of clips, such as the share of words that listeners understood."""

import math
from collections.abc import Sequence

from voxgauge_train.data.corpora import Clip
from voxgauge_train.errors import CorpusError

COLUMNS = ("rating", "intelligibility", "score")


def ratings_of(clips: Sequence[Clip], column: str | None = None) -> dict[Clip, float]:
    """From the column named. Otherwise from labels that are all numbers, or, where no clip has a
    label, from the first of `COLUMNS`. Empty if the clips have classes or nothing."""
    present = {name for clip in clips for name in clip.extra}
    if column and column.lower() not in present:
        raise CorpusError(f"no clip has a value in the column {column!r}")
    labels = {clip: clip.label for clip in clips if clip.label}
    if labels and not column:
        numbers = {clip: _number(label) for clip, label in labels.items()}
        return numbers if all(map(math.isfinite, numbers.values())) else {}
    name = column.lower() if column else next((name for name in COLUMNS if name in present), "")
    ratings = {clip: _number(clip.extra[name]) for clip in clips if name in clip.extra}
    for clip in (clip for clip, value in ratings.items() if not math.isfinite(value)):
        raise CorpusError(f"{clip.path.name}: its {name}, {clip.extra[name]!r}, is not a number")
    return ratings


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".").rstrip("% "))
    except ValueError:
        return math.nan
