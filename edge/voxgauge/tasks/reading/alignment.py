"""Finds which sounds were meant for which word, through restarts, repeats, skips and noises.

It is a Viterbi search that advances one sound at a time. A path may put in sounds anywhere,
leave out phones or words, and at a price go back to any earlier word.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxgauge.tasks.reading.dictionary import Pronunciation
from voxgauge.tasks.reading.phones import COLUMNS, LIKENESS, SAME
from voxgauge.tasks.reading.sounds import Sound

_Integers = NDArray[np.int64]

# Scores are natural logarithms of odds against chance. A sure match gains about 4.
_CHANCE = 0.02
_FLOOR = 0.006
_LIKENESS_WEIGHT = 0.06
_EXTRA_IN_A_WORD = -1.5
_EXTRA_BETWEEN_WORDS = -0.5
_MISSING_PHONE = -1.5
_SKIPPED_PHONE = -1.0
_GOING_BACK = -10.0
# Of two pronunciations, the longer is chosen only if its added phones were really heard.
_LONGER = -2.5

# A state is one integer, with its score above a note of where its path came from. So NumPy's
# maximum carries the note along, and only words, not phones, need a record for each sound.
_NOTE_BITS = 26
_NOTE = (1 << _NOTE_BITS) - 1
_STEPS_IN_A_POINT = 16
_IMPOSSIBLE = -(1 << (_NOTE_BITS + 21))
# Added once more for each pronunciation, it keeps a running maximum from crossing into the next.
_FENCE = 1 << (_NOTE_BITS + 23)


class Attempt(NamedTuple):
    """One go at one word."""

    word: int
    phones: Pronunciation
    sounds: tuple[int | None, ...]  # For each phone, the number of the sound that stood for it.


class Aligner:
    def __init__(self, words: Sequence[Sequence[Pronunciation]]) -> None:
        """Each word has at least one pronunciation."""
        self._words = words
        ways = [(word, phones) for word, each in enumerate(words) for phones in each]
        # A pronunciation has a state before its first phone, and one after each.
        sizes = np.array([len(phones) + 1 for _, phones in ways])
        self._ends = sizes.cumsum() - 1
        self._entries = self._ends - sizes + 1
        self._first_ways = np.cumsum([0, *(len(each) for each in words[:-1])])
        self._word = np.repeat([word for word, _ in ways], sizes)
        self._column = np.array([COLUMNS[p] for _, phones in ways for p in (phones[0], *phones)])
        depth = np.arange(sizes.sum()) - np.repeat(self._entries, sizes)
        self._missing = depth * _packed(_MISSING_PHONE)
        self._fences = np.repeat(np.arange(len(ways)), sizes) * _FENCE - self._missing
        shortest = [min(map(len, each)) for each in words]
        self._skipped = np.cumsum([0, *shortest]) * _packed(_SKIPPED_PHONE)
        # Before each word and after the last. The note is the last word said, and when it ended.
        self._between: _Integers = self._skipped.copy()
        self._inside = self._entered(0)  # The note is the sound at which the word began.
        self._came_from = [np.zeros(len(words) + 1, np.int32)]
        self._began = [np.zeros(len(words), np.uint16)]
        self._gains: list[tuple[list[float], float]] = []
        self._attempts: dict[tuple[int, int, int], Attempt] = {}

    def push(self, sound: Sound) -> None:
        chances = sound.chances @ SAME + _LIKENESS_WEIGHT * sound.chances @ LIKENESS
        gains = np.log((chances + _FLOOR * sound.strength) / _CHANCE)
        self._gains.append((gains.tolist(), sound.strength))
        count, words = len(self._gains), len(self._words)

        inside = self._inside + _packed(_EXTRA_IN_A_WORD * sound.strength)
        inside[1:] = np.maximum(inside[1:], self._inside[:-1] + _packed(gains)[self._column[1:]])
        inside[self._entries] = _IMPOSSIBLE
        inside = np.maximum.accumulate(inside + self._fences) - self._fences
        ended = np.maximum.reduceat(inside[self._ends], self._first_ways)

        between = self._between + _packed(_EXTRA_BETWEEN_WORDS * sound.strength)
        between[1:] = np.maximum(between[1:], (ended & ~_NOTE) + count * words + np.arange(words))
        between = np.maximum.accumulate(between - self._skipped) + self._skipped
        gone_back = np.maximum.accumulate(between[::-1])[::-1] + _packed(_GOING_BACK)
        self._between = np.maximum(between, gone_back)

        self._inside = np.maximum(inside, self._entered(count))
        self._began.append((ended & _NOTE).astype(np.uint16))
        self._came_from.append((self._between & _NOTE).astype(np.int32))

    def attempts(self) -> list[Attempt]:
        """In the order in which they were said, with the reader wherever they seem to be now."""
        found = []
        note = int(self._between.max() & _NOTE)
        while note:
            end, word = divmod(note, len(self._words))
            start = int(self._began[end][word])
            found.append(self._attempt(word, start, end))
            note = int(self._came_from[start][word])
        return found[::-1]

    def score(self, excused_phones: int) -> float:
        """Of the best path, without the price of skipping that many phones."""
        points = int(self._between.max() >> _NOTE_BITS) / _STEPS_IN_A_POINT
        return points - excused_phones * _SKIPPED_PHONE

    def _entered(self, count: int) -> _Integers:
        return (self._between & ~_NOTE)[self._word] + count + self._missing

    def _attempt(self, word: int, start: int, end: int) -> Attempt:
        if (word, start, end) not in self._attempts:
            tries = [(self._match(phones, start, end), phones) for phones in self._words[word]]
            (_, sounds), phones = max(tries, key=lambda each: each[0][0] + _LONGER * len(each[1]))
            self._attempts[word, start, end] = Attempt(word, phones, sounds)
        return self._attempts[word, start, end]

    def _match(
        self, phones: Pronunciation, start: int, end: int
    ) -> tuple[float, tuple[int | None, ...]]:
        """The same search for one word and its sounds, this time keeping the path."""
        best: list[tuple[float, tuple[int | None, ...]]]
        best = [(done * _MISSING_PHONE, (None,) * done) for done in range(len(phones) + 1)]
        for sound in range(start, end):
            gains, strength = self._gains[sound]
            before = best
            best = [(score + _EXTRA_IN_A_WORD * strength, path) for score, path in before]
            for done, phone in enumerate(phones):
                matched = before[done][0] + gains[COLUMNS[phone]], (*before[done][1], sound)
                missing = best[done][0] + _MISSING_PHONE, (*best[done][1], None)
                best[done + 1] = max(best[done + 1], matched, missing, key=lambda each: each[0])
        return best[-1]


def _packed(points: float | NDArray[np.floating]) -> _Integers:
    return np.round(np.asarray(points) * _STEPS_IN_A_POINT).astype(np.int64) << _NOTE_BITS
