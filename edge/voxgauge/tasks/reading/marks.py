"""Marks each phone of a word that was attempted."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from voxgauge.tasks.reading.alignment import Attempt
from voxgauge.tasks.reading.phones import COLUMNS, SAME
from voxgauge.tasks.reading.sounds import Sound

# A phone counts in full from the first chance, and not at all below the second.
_RECOGNISED = 0.3
_UNRECOGNISED = 0.02


class Mark(NamedTuple):
    phone: str
    credit: float  # From 0 to 1.
    heard: str | None  # The likeliest phone in its place, or None if there was no sound.


def mark(attempts: Sequence[Attempt], sounds: Sequence[Sound]) -> list[list[Mark]]:
    """One list for each attempt."""
    marked = [
        [
            _mark(phone, None if number is None else sounds[number])
            for phone, number in zip(attempt.phones, attempt.sounds, strict=True)
        ]
        for attempt in attempts
    ]
    # In "black cat", one sound ends the first word and begins the second.
    for before, after in pairwise(marked):
        if before[-1].phone == after[0].phone and min(len(before), len(after)) > 1:
            before[-1] = after[0] = max(before[-1], after[0], key=lambda each: each.credit)
    return marked


def mean_credit(marks: Sequence[Mark]) -> float:
    return sum(each.credit for each in marks) / len(marks)


def _mark(phone: str, sound: Sound | None) -> Mark:
    if sound is None:
        return Mark(phone, 0.0, None)
    chance = min(max(float(sound.chances @ SAME[COLUMNS[phone]]), _UNRECOGNISED), _RECOGNISED)
    credit = math.log(chance / _UNRECOGNISED) / math.log(_RECOGNISED / _UNRECOGNISED)
    return Mark(phone, credit, sound.phone if sound.strength > 0.5 or credit == 1 else None)
