"""A listener's hearing loss, and the ways in which users write it."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct

from voxgauge.errors import SettingsError

FREQUENCIES_HZ = (250, 500, 1000, 2000, 4000, 6000)
# One ear's thresholds in dB HL, at FREQUENCIES_HZ.
Audiogram = tuple[float, ...]

# The audiograms by which the third Clarity Prediction Challenge's baseline stands in for grades.
GRADES: dict[str, Audiogram] = {
    "none": (0, 0, 0, 0, 0, 0),
    "mild": (10, 15, 19, 25, 31, 35),
    "moderate": (20, 20, 25, 35, 45, 50),
    "moderately_severe": (19, 28, 40, 52, 58, 58),
}

_SPELLINGS = {name.replace("_", ""): name for name in GRADES} | {
    **dict.fromkeys(["", "no", "normal", "nh", "nothing", "0"], "none"),
    "mod": "moderate",
    **dict.fromkeys(
        ["modsev", "modsevere", "moderatesevere", "moderatetosevere"], "moderately_severe"
    ),
}
# The frequencies that a bare list of so many thresholds stands for.
_LISTED_HZ = {6: FREQUENCIES_HZ, 8: (250, 500, 1000, 2000, 3000, 4000, 6000, 8000)}
_LOWEST_DB_HL, _HIGHEST_DB_HL = -20, 120
_LONGEST_TEXT = 1000
_NUMBER = r"-?\d+(?:\.\d+)?"
_PAIR = re.compile(rf"({_NUMBER}) *(k?)(?:hz)? *[:=] *({_NUMBER})")
_SIDE = re.compile(r"\b(l|r)(?:eft|ight)?(?:[ _]ear)?\b *[:=]?")
_SEPARATORS = " ,;/|"
_HELP = (
    "give none, mild, moderate or moderately severe, or dB HL at 250, 500, 1000, 2000, 4000 and"
    " 6000 Hz, or pairs such as 500:20 1k:30 4k:55"
)


class HearingLoss(Struct, frozen=True):
    """The thresholds of both ears. `str()` gives a short form that `parse` reads back."""

    left: Audiogram = GRADES["none"]
    right: Audiogram = GRADES["none"]

    @classmethod
    def parse(cls, value: object) -> "HearingLoss":
        """Read a flag, a CSV cell, or a decoded JSON or YAML value. Raises SettingsError.

        One ear, or both alike:
          a grade in any case or spelling    `Moderately severe`, `mod-sev`; empty or None is `none`
          6 thresholds, at FREQUENCIES_HZ    `20 20 25 35 45 50`, `[20, 20, 25, 35, 45, 50]`
          8, with 3000 and 8000 Hz too       as in Clarity's listener files
          frequencies with thresholds        `500:20, 1k:30, 4kHz:55`, `{"500": 20, "4000": 55}`
        Each ear its own:
          `left=mild right=20,20,25,35,45,50`, `{"left": "mild", "right": [...]}`
        """
        if isinstance(value, HearingLoss):
            return value
        try:
            return cls(*_both_ears(_as_text(value)))
        except ValueError as error:
            shown = repr(value) if len(repr(value)) <= 80 else f"{repr(value)[:77]}..."
            raise SettingsError(f"hearing loss {shown}: {error}") from error

    def __str__(self) -> str:
        if self.left == self.right:
            return _name(self.left)
        return f"left={_name(self.left)} right={_name(self.right)}"


def _name(audiogram: Audiogram) -> str:
    grades = (name for name, thresholds in GRADES.items() if thresholds == audiogram)
    return next(grades, ",".join(f"{threshold:g}" for threshold in audiogram))


def _as_text(value: object) -> str:
    """Lists and mappings mean what their text would, so that there is one grammar."""
    if not isinstance(value, str | Sequence | Mapping | int | float | None):
        raise ValueError(_HELP)
    text = "" if value is None else str(value)
    if len(text) > _LONGEST_TEXT:
        raise ValueError(f"is longer than {_LONGEST_TEXT} characters")
    text = re.sub(r"""["']|db ?hl|db""", "", text.lower().replace("\N{MINUS SIGN}", "-"))
    return re.sub(r"[\s\[\](){}]+", " ", text)


def _both_ears(text: str) -> tuple[Audiogram, Audiogram]:
    before, *sided = _SIDE.split(text)
    if not sided:
        audiogram = _one_ear(text)
        return audiogram, audiogram
    ears = dict(zip(sided[::2], sided[1::2], strict=True))
    given = [part.strip(_SEPARATORS) for part in ears.values()]
    if before.strip(_SEPARATORS) or sorted(sided[::2]) != ["l", "r"] or not all(given):
        raise ValueError("give each ear once, as in left=mild right=moderate")
    return _one_ear(ears["l"]), _one_ear(ears["r"])


def _one_ear(text: str) -> Audiogram:
    word = re.sub(r"hearing|loss|[\W_]", "", text)
    if word in _SPELLINGS and (word or not text.strip(_SEPARATORS)):
        return GRADES[_SPELLINGS[word]]
    if pairs := _PAIR.findall(text):
        rest = _PAIR.sub("", text)
        points = sorted((float(hz) * (1000 if kilo else 1), float(db)) for hz, kilo, db in pairs)
        frequencies, thresholds = zip(*points, strict=True)
    else:
        # A hyphen straight after a digit separates; anywhere else it is a sign.
        text = re.sub(r"(?<=\d)-", " ", text)
        rest = re.sub(_NUMBER, "", text)
        thresholds = tuple(map(float, re.findall(_NUMBER, text)))
        frequencies = _LISTED_HZ.get(len(thresholds), ())
    if rest.strip(_SEPARATORS):
        raise ValueError(_HELP)
    return _interpolated(frequencies, thresholds)


def _interpolated(frequencies: Sequence[float], thresholds: Sequence[float]) -> Audiogram:
    if not frequencies:
        raise ValueError(f"has {len(thresholds)} thresholds and needs 6 or 8; {_HELP}")
    if len(set(frequencies)) < len(frequencies):
        raise ValueError("gives a frequency twice")
    if not (100 <= frequencies[0] <= 1000 and 2000 <= frequencies[-1] <= 20_000):
        raise ValueError("frequencies are from 100 to 20000 Hz, and must span 1000 to 2000 Hz")
    if not all(_LOWEST_DB_HL <= threshold <= _HIGHEST_DB_HL for threshold in thresholds):
        raise ValueError(f"thresholds are from {_LOWEST_DB_HL} to {_HIGHEST_DB_HL} dB HL")
    at_ours = np.interp(np.log(FREQUENCIES_HZ), np.log(frequencies), thresholds)
    return tuple((at_ours.round(1) + 0.0).tolist())
