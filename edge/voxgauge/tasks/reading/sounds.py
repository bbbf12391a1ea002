"""Gathers the recogniser's frames into sounds, so that each counts once however long it lasts."""

from typing import NamedTuple

import numpy as np

from voxgauge.features import Floats
from voxgauge.tasks.phones import PHONES

# A frame that is less likely than this to hold any sound is a gap.
_FAINTEST = 0.05


class Sound(NamedTuple):
    first_frame: int
    last_frame: int
    chances: Floats  # Of each phone, in the frame where it was likeliest.

    @property
    def phone(self) -> str:
        return PHONES[int(self.chances.argmax())]

    @property
    def strength(self) -> float:
        """The chance that it was a speech sound at all."""
        return min(1.0, float(self.chances.sum()))


class SoundFinder:
    def __init__(self) -> None:
        self.frames = 0
        self._open: Sound | None = None

    def push(self, log_chances: Floats) -> list[Sound]:
        """The sounds that ended in these frames. Column 0 is CTC's blank."""
        ended = []
        for chances in np.exp(log_chances[:, 1:]):
            sounding = chances.sum() >= _FAINTEST
            held = self._open
            if held and sounding and chances.argmax() == held.chances.argmax():
                self._open = Sound(held.first_frame, self.frames, np.maximum(held.chances, chances))
            else:
                ended += self.flush()
                self._open = Sound(self.frames, self.frames, chances.copy()) if sounding else None
            self.frames += 1
        return ended

    def flush(self) -> list[Sound]:
        ended, self._open = [self._open] if self._open else [], None
        return ended
