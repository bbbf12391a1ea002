"""Matches a corpus's labels to a model's."""

from collections.abc import Sequence

_GRADES_OF_DYSARTHRIA = ("mild", "moderate", "severe")


def class_of(label: str, labels: Sequence[str]) -> int | None:
    """The label's place among `labels`. A class `dysarthric` takes every grade that has no own."""
    names = [name.lower() for name in labels]
    label = label.lower()
    if label not in names and label in _GRADES_OF_DYSARTHRIA:
        label = "dysarthric"
    return names.index(label) if label in names else None
