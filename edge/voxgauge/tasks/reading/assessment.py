"""Judges a reading from the recogniser's frames."""

from collections.abc import Collection, Sequence
from itertools import groupby

import numpy as np

from voxgauge.features import Floats
from voxgauge.results import Outcome, Word
from voxgauge.tasks.reading.alignment import Aligner, Attempt
from voxgauge.tasks.reading.counts import count_sounds
from voxgauge.tasks.reading.marks import Mark, mark, mean_credit
from voxgauge.tasks.reading.prompt import PromptWord
from voxgauge.tasks.reading.sounds import Sound, SoundFinder
from voxgauge.tasks.recogniser import FRAME_S

_CLEAR_STRENGTH = 0.5
# Listening ends after this many sounds for each of the prompt's, and some more.
_MOST_SOUNDS_FOR_A_PHONE = 4
_MOST_SOUNDS_BESIDES = 1000
_MOST_SOUNDS = 10_000
# A run of words this long, with next to no sound in its place, was not read at all.
_SHORTEST_UNREAD_WORDS = 3
_FEWEST_WORDS_FOR_A_RATE = 3
# The alignment's score for each phone is about 3.5 for typical speech, 2 for severe, and 1 for
# another sentence. How much is needed rises with the recogniser's confidence in what it heard.
_CONFIDENCES = (0.68, 0.82)
_FITS_NEEDED = (1.2, 1.9)
# The more sounds there are for each phone, the better any text can be made to fit them.
_SOUNDS_FOR_A_PHONE = (0.5, 2.0)
_FITS_BY_CHANCE = (-0.25, 0.5)
# In a single word, one wrong sound takes much of the score.
_SHORT_PROMPT_SLACK = 4.0
_SENTENCE_PHONES = 25
# With this share of the prompt recognised, a few more words are asides. In long talk, it is chance.
_SURELY_THE_PROMPT = 0.8
_ASIDE_SOUNDS = 40
# The recogniser marks a sound near its middle, so speech lasts a little longer than its marks.
_EDGES_S = 0.12
# The quiet that ends a reading: after its last word, near its end, and anywhere else.
_QUIET_AT_THE_END_S = 0.4
_QUIET_NEAR_THE_END_S = 3.0
_QUIET_ELSEWHERE_S = 10.0


class Assessment:
    def __init__(self, words: Sequence[PromptWord]) -> None:
        self._words = words
        self._known = [word.pronunciations for word in words if word.pronunciations]
        self._lengths = [len(ways[0]) for ways in self._known]
        self._most_sounds = min(
            _MOST_SOUNDS, _MOST_SOUNDS_BESIDES + _MOST_SOUNDS_FOR_A_PHONE * sum(self._lengths)
        )
        self._finder = SoundFinder()
        self._aligner = Aligner(self._known)
        self._sounds: list[Sound] = []
        self._clear: list[int] = []  # The numbers of the sounds that were surely speech.
        self._patience_s: float | None = None

    @property
    def full(self) -> bool:
        return len(self._sounds) >= self._most_sounds

    @property
    def finished(self) -> bool:
        if self.full or not self._clear:
            return self.full
        quiet_s = (self._finder.frames - self._sounds[self._clear[-1]].last_frame) * FRAME_S
        if quiet_s < _QUIET_AT_THE_END_S:
            return False
        self._patience_s = self._patience_s or self._quiet_needed_s()
        return quiet_s >= self._patience_s

    def push(self, log_chances: Floats) -> None:
        self._add(self._finder.push(log_chances))

    def flush(self) -> None:
        self._add(self._finder.flush())

    def outcome(self) -> Outcome:
        unknown = tuple(dict.fromkeys(w.text for w in self._words if not w.pronunciations))
        if not self._clear:
            return Outcome(unknown_words=unknown, reason="no_speech")
        attempts = self._aligner.attempts()
        marked = mark(attempts, self._sounds)
        best: dict[int, list[Mark]] = {}
        for attempt, marks in zip(attempts, marked, strict=True):
            best[attempt.word] = max(best.get(attempt.word, marks), marks, key=mean_credit)
        unread = self._unread(attempts)
        read = [word for word in range(len(self._known)) if word not in unread]
        asked = sum(len(best[word]) if word in best else self._lengths[word] for word in read)
        share = sum(each.credit for marks in best.values() for each in marks) / max(asked, 1)
        surely = share >= _SURELY_THE_PROMPT and len(self._clear) <= 2 * asked + _ASIDE_SOUNDS
        # Long talk gathers score by going back again and again. A reader does so once or twice.
        judged = max(asked, sum(map(len, marked)) // 3)
        if not surely and self._is_something_else(best, unread, judged):
            return Outcome(unknown_words=unknown, reason="off_prompt")
        if len(read) < len(self._known) / 2:
            return Outcome(unknown_words=unknown, reason="too_short")
        ratings = (mean_credit(best[w]) if w in best else 0.0 for w in range(len(self._known)))
        return Outcome(
            sounds_recognised=100 * share,
            words=tuple(
                Word(word.text, next(ratings) if word.pronunciations else None)
                for word in self._words
            ),
            unknown_words=unknown,
            words_per_minute=self._words_per_minute(attempts, len(read)),
            sounds=count_sounds(best.values()),
        )

    def _add(self, sounds: list[Sound]) -> None:
        for sound in sounds[: self._most_sounds - len(self._sounds)]:
            if sound.strength > _CLEAR_STRENGTH:
                self._clear.append(len(self._sounds))
            self._sounds.append(sound)
            self._aligner.push(sound)
            self._patience_s = None

    def _is_something_else(self, said: Collection[int], unread: set[int], asked: int) -> bool:
        """Clear speech must fit the prompt well. Unclear speech is given the benefit of doubt."""
        if not said or not asked:
            return True
        chances = np.array([sound.chances for sound in self._sounds])
        confidence = chances.max(axis=1).sum() / chances.sum()
        needed = np.interp(confidence, _CONFIDENCES, _FITS_NEEDED)
        needed += np.interp(len(self._clear) / asked, _SOUNDS_FOR_A_PHONE, _FITS_BY_CHANCE)
        needed -= _SHORT_PROMPT_SLACK * max(0, 1 / asked - 1 / _SENTENCE_PHONES)
        reached = max(said)
        skipped = sum(self._lengths[word] for word in unread if word < reached)
        return bool(self._aligner.score(excused_phones=skipped) / asked < needed)

    def _unread(self, attempts: Sequence[Attempt]) -> set[int]:
        """Words in a skipped line, or after the reader stopped. They say nothing of clarity."""
        numbers: dict[int, list[int]] = {}
        for attempt in attempts:
            numbers.setdefault(attempt.word, []).extend(_numbers(attempt))
        unread = set()
        for said, group in groupby(range(len(self._known)), lambda word: bool(numbers.get(word))):
            run = list(group)
            if not said and len(run) >= _SHORTEST_UNREAD_WORDS:
                after = max(numbers.get(run[0] - 1) or [-1])
                before = min(numbers.get(run[-1] + 1) or [len(self._sounds)])
                heard = sum(after < number < before for number in self._clear)
                if heard < sum(self._lengths[word] for word in run) / 3:
                    unread.update(run)
        return unread

    def _words_per_minute(self, attempts: Sequence[Attempt], known_read: int) -> float | None:
        words = known_read * len(self._words) / len(self._known)
        heard = [self._sounds[number] for attempt in attempts for number in _numbers(attempt)]
        if words < _FEWEST_WORDS_FOR_A_RATE or len(heard) < _FEWEST_WORDS_FOR_A_RATE:
            return None
        return 60 * words / ((heard[-1].last_frame - heard[0].first_frame) * FRAME_S + _EDGES_S)

    def _quiet_needed_s(self) -> float:
        attempts = self._aligner.attempts()
        if not attempts:
            return _QUIET_ELSEWHERE_S
        marked = mark(attempts, self._sounds)
        reached = max(attempt.word for attempt in attempts) + 1
        if sum(self._lengths[:reached]) < 0.8 * sum(self._lengths):
            return _QUIET_ELSEWHERE_S
        at_the_end = attempts[-1].word == len(self._known) - 1 and self._words[-1].pronunciations
        ending = [each for marks in marked[-2:] for each in marks]
        sure = at_the_end and min(mean_credit(marked[-1]), mean_credit(ending)) >= 0.7
        return _QUIET_AT_THE_END_S if sure else _QUIET_NEAR_THE_END_S


def _numbers(attempt: Attempt) -> list[int]:
    return [number for number in attempt.sounds if number is not None]


def assess(words: Sequence[PromptWord], log_chances: Floats) -> Outcome:
    """Of a whole reading at once."""
    assessment = Assessment(words)
    assessment.push(log_chances)
    assessment.flush()
    return assessment.outcome()
