"""Which sounds and contrasts fail most, where there is enough evidence to say so."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files

import msgspec
from msgspec import Struct

from voxgauge.messages.practice import FailingSound
from voxgauge.results import SoundCount

FEWEST_ASKED = 15
_FEWEST_FAILED = 6
_FEWEST_SOUNDS_READ = 500
_MOST_SOUNDS_SHOWN = 8
# 44 things are tested at once, and a word that is read again fails alike, so the bound is strict.
_DEVIATIONS = 3.0
# How far above the typical share the bound must lie. One bad sound is a small part of a contrast.
_SOUND_MARGIN = 0.12
_CONTRAST_MARGIN = 0.01
_TYPICAL_FACTOR = 1.25

_SPELLINGS = {
    "AA": "o as in hot",
    "AE": "a as in cat",
    "AH": "u as in cup",
    "AO": "aw as in saw",
    "AW": "ow as in cow",
    "AY": "i as in time",
    "B": "b as in bee",
    "CH": "ch as in chip",
    "D": "d as in day",
    "DH": "th as in they",
    "EH": "e as in bed",
    "ER": "ir as in bird",
    "EY": "ay as in day",
    "F": "f as in fan",
    "G": "g as in go",
    "HH": "h as in hat",
    "IH": "i as in sit",
    "IY": "ee as in see",
    "JH": "j as in jam",
    "K": "k as in key",
    "L": "l as in leg",
    "M": "m as in man",
    "N": "n as in no",
    "NG": "ng as in sing",
    "OW": "o as in go",
    "OY": "oy as in boy",
    "P": "p as in pen",
    "R": "r as in red",
    "S": "s as in sun",
    "SH": "sh as in ship",
    "T": "t as in tea",
    "TH": "th as in thin",
    "UH": "oo as in book",
    "UW": "oo as in moon",
    "V": "v as in van",
    "W": "w as in wet",
    "Y": "y as in yes",
    "Z": "z as in zip",
    "ZH": "s as in measure",
}
_CONTRASTS = {
    "voicing": "voicing, as in pat and bat",
    "place": "place, as in tea and key",
    "manner": "manner, as in toe and sew",
    "final_consonants": "final consonants, as in bee and beat",
    "vowels": "vowels, as in ship and sheep",
}


class SoundReport(Struct, frozen=True, kw_only=True):
    readings: int
    sounds_read: int
    enough: bool  # If not, empty lists do not mean that all is well.
    sounds: list[FailingSound]  # The worst first.
    contrasts: list[FailingSound]


def add_counts(readings: Iterable[Mapping[str, SoundCount]]) -> dict[str, SoundCount]:
    sums: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0])
    for counts in readings:
        for key, count in counts.items():
            sums[key][0] += count.asked
            sums[key][1] += count.failed
    return {key: SoundCount(*both) for key, both in sums.items()}


def failing_sounds(readings: Iterable[Mapping[str, SoundCount]]) -> SoundReport:
    """From the `sounds` of each reading."""
    readings = list(readings)
    counts = add_counts(readings)
    sounds_read = sum(counts[key].asked for key in _SPELLINGS if key in counts)
    enough = sounds_read >= _FEWEST_SOUNDS_READ
    evidence = counts if enough else {}
    return SoundReport(
        readings=len(readings),
        sounds_read=sounds_read,
        enough=enough,
        sounds=_failing(evidence, _SPELLINGS, _SOUND_MARGIN)[:_MOST_SOUNDS_SHOWN],
        contrasts=_failing(evidence, _CONTRASTS, _CONTRAST_MARGIN),
    )


def _failing(
    counts: Mapping[str, SoundCount], names: Mapping[str, str], margin: float
) -> list[FailingSound]:
    ranked = []
    for key, name in names.items():
        count = counts.get(key)
        if not count or count.asked < FEWEST_ASKED or count.failed < _FEWEST_FAILED:
            continue
        typical, least = _typical_shares()[key], _lower_bound(count)
        if least > _TYPICAL_FACTOR * typical + margin:
            sound = FailingSound(
                key=key,
                name=name,
                failed=count.failed,
                asked=count.asked,
                typical_share=typical,
                heard_as=_heard_as(key, counts),
            )
            ranked.append((least - typical, sound))
    return [sound for _, sound in sorted(ranked, key=lambda each: -each[0])]


def _lower_bound(count: SoundCount) -> float:
    """Wilson's, of the share that fails."""
    failed, asked, square = count.failed, count.asked, _DEVIATIONS**2
    spread = _DEVIATIONS * math.sqrt(max(0, failed * (asked - failed)) / asked + square / 4)
    return (failed + square / 2 - spread) / (asked + square)


def _heard_as(key: str, counts: Mapping[str, SoundCount]) -> str | None:
    for other, name in (*_SPELLINGS.items(), ("", "nothing")):
        if (count := counts.get(f"{key}>{other}")) and count.failed > counts[key].failed / 2:
            return name
    return None


@cache
def _typical_shares() -> dict[str, float]:
    """Written by benchmarks/reading.py for the shipped recogniser."""
    content = files("voxgauge.practice").joinpath("typical_shares.json").read_bytes()
    return msgspec.json.decode(content, type=dict[str, float])
