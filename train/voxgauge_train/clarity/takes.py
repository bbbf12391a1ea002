"""What the voices of training say, before any room or microphone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.random import Generator

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.tasks.phones import PHONES
from voxgauge.tasks.reading.dictionary import look_up
from voxgauge_train.data.simulate import excerpts, exercises, garble, speaker, symptoms
from voxgauge_train.data.simulate.vocoder import analyse, synthesise

_LEAST_VOICED_FRAMES = 8
# The dictionary would read these as the names of letters.
_ENDINGS = {"s": ("Z",), "d": ("D",), "ed": ("D",), "t": ("T",), "n": ("N",), "e": (), "": ()}
_LONGEST_EXERCISE_SAMPLES = 4 * SAMPLE_RATE


class Kind(IntEnum):
    READ = 0  # A whole healthy recording, with its phones.
    RECORDED = 1  # A healthy excerpt.
    VOCODED = 2  # An excerpt through the vocoder, impaired to some degree or not at all.
    GARBLED = 3
    EXERCISE = 4
    NO_VOICE = 5


@dataclass(frozen=True)
class Take:
    samples: Floats
    kind: Kind
    degree: float = 0.0  # Of impairment, from 0 to 1.
    word: bool = False
    phones: tuple[int, ...] = ()  # Columns of the recogniser's output.


def read_take(samples: Floats, transcript: str, rng: Generator) -> Take:
    words = re.findall(r"[a-z']+", transcript.lower())
    phones = tuple(1 + PHONES.index(phone) for word in words for phone in _pronounced(word))
    return Take(speaker.respeeded(samples, rng), Kind.READ, phones=phones)


def recorded_takes(samples: Floats, rng: Generator) -> Iterator[Take]:
    for piece, word in _pieces(samples, rng):
        yield Take(speaker.respeeded(piece, rng), Kind.RECORDED, word=word)
        if not word and rng.random() < 0.25:
            yield Take(garble.garbled_recording(piece, rng), Kind.GARBLED, 1.0)
    if rng.random() < 0.15 and (drill := exercises.drill(samples, rng)) is not None:
        yield Take(drill, Kind.EXERCISE)


def vocoded_takes(samples: Floats, rng: Generator) -> Iterator[Take]:
    """Healthy speech goes through the vocoder too, so that its sound is no sign of impairment.
    Slowness is as likely at every degree, so that it is no sign either."""
    for piece, word in _pieces(samples, rng):
        voice = analyse(piece)
        if np.count_nonzero(voice.voiced) < _LEAST_VOICED_FRAMES:
            continue
        for degree in (0, rng.uniform(0.05, 0.6), rng.uniform(0.5, 1)):
            variant = speaker.healthy_variant(voice, rng, word=word)
            if degree:
                variant, _ = speaker.impaired(variant, degree, rng, symptoms.UNCLEAR_SOUNDS)
            if rng.random() < 0.35:
                variant = symptoms.slowness(variant, rng.uniform(0.1, 0.7), rng)
            yield Take(synthesise(variant), Kind.VOCODED, degree, word)
        if not word and rng.random() < 0.15:
            yield Take(garble.garbled_voice(voice, rng), Kind.GARBLED, 1.0)
        if not word and rng.random() < 0.2:
            yield Take(exercises.vowel(voice, rng), Kind.EXERCISE)


def exercise_take(samples: Floats, rng: Generator) -> Take:
    start = rng.integers(max(1, len(samples) - _LONGEST_EXERCISE_SAMPLES // 2))
    piece = samples[start : start + _LONGEST_EXERCISE_SAMPLES]
    return Take(speaker.respeeded(piece, rng), Kind.EXERCISE)


def _pieces(samples: Floats, rng: Generator) -> Iterator[tuple[Floats, bool]]:
    for word, cut in ((False, excerpts.phrase), (True, excerpts.word)):
        if (piece := cut(samples, rng)) is not None:
            yield piece, word


def _pronounced(word: str) -> tuple[str, ...]:
    """A word that the dictionary lacks is read as the longest pieces of it that it has."""
    if ways := look_up(word):
        return ways[0]
    for end in range(len(word) - 1, 2, -1):
        if ways := look_up(word[:end]):
            rest = word[end:].lstrip("'")
            return ways[0] + (_ENDINGS[rest] if rest in _ENDINGS else _pronounced(rest))
    return _pronounced(word[1:]) if len(word) > 2 else ()
