"""Counts syllables as voiced peaks of loudness, after de Jong and Wempe's method for Praat."""

import math
from collections.abc import Iterable

# At the method's 2 dB, the wobble within a slow speaker's vowels counts as well.
_DIP_DB = 3.0


class SyllableCounter:
    """A syllable is counted on its rise, so the last one of a recording is not lost."""

    def __init__(self) -> None:
        self.pause()

    def pause(self) -> None:
        self._valley_db = -math.inf
        self._peak_db: float | None = None

    def count(self, levels_db: Iterable[float], voiced: Iterable[bool]) -> int:
        """The syllables that begin in these frames."""
        syllables = 0
        for level, is_voiced in zip(levels_db, voiced, strict=True):
            if self._peak_db is None:
                if level < self._valley_db:
                    self._valley_db = level
                elif is_voiced and level > self._valley_db + _DIP_DB:
                    self._peak_db = level
                    syllables += 1
            elif level > self._peak_db:
                self._peak_db = level
            elif level < self._peak_db - _DIP_DB:
                self._peak_db, self._valley_db = None, level
        return syllables
