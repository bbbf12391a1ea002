"""The sounds of English as the dictionary writes them, and how they differ from each other."""

from typing import NamedTuple

import numpy as np

from voxgauge.tasks.phones import PHONES


class Consonant(NamedTuple):
    place: str
    manner: str
    voiced: bool


def _row(manner: str, voiced: bool, **places: str) -> dict[str, Consonant]:
    return {phone: Consonant(place, manner, voiced) for phone, place in places.items()}


CONSONANTS = {
    **_row("stop", False, P="lips", T="ridge", K="back"),
    **_row("stop", True, B="lips", D="ridge", G="back"),
    **_row("fricative", False, F="lips", TH="teeth", S="ridge", SH="palate", HH="throat"),
    **_row("fricative", True, V="lips", DH="teeth", Z="ridge", ZH="palate"),
    **_row("affricate", False, CH="palate"),
    **_row("affricate", True, JH="palate"),
    **_row("nasal", True, M="lips", N="ridge", NG="back"),
    **_row("approximant", True, W="lips", L="ridge", R="palate", Y="palate"),
}
VOWELS = ("AA", "AE", "AH", "AO", "AW", "AY", "EH", "ER", "EY", "IH", "IY", "OW", "OY", "UH", "UW")
COLUMNS = {phone: column for column, phone in enumerate(PHONES)}

# Typical speakers differ in these, by accent or by stress, and listeners do not notice.
_INTERCHANGEABLE = (("AA", "AO"), ("AH", "IH"))


def _likeness(one: str, other: str) -> float:
    if one in VOWELS or other in VOWELS:
        return 0.4 if one in VOWELS and other in VOWELS else 0.0
    differences = sum(a != b for a, b in zip(CONSONANTS[one], CONSONANTS[other], strict=True))
    return (1.0, 0.7, 0.25, 0.1)[differences]


# How readily one sound is said for another, from 0 to 1.
LIKENESS = np.array([[_likeness(one, other) for other in PHONES] for one in PHONES], np.float32)
# 1 where hearing one sound counts as hearing the other.
SAME = np.array(
    [[a == b or tuple(sorted((a, b))) in _INTERCHANGEABLE for b in PHONES] for a in PHONES],
    np.float32,
)
