"""What the meters need of one window's frames, as lists, which are faster a few at a time."""

import numpy as np

from voxgauge.features import Floats
from voxgauge.voice.frames import FRAMES_PER_STEP, PITCH, SONORITY, voiced_frames
from voxgauge.voice.totals import PITCH_BINS_PER_SEMITONE

_QUIETEST_SYLLABLE_DB = 22.0


class VoicedWindow:
    def __init__(self, frames: Floats) -> None:
        voiced = voiced_frames(frames)
        # Smoothing keeps the ripple of a rough voice from passing for syllables.
        sonority = 10 * np.log10(np.convolve(frames[:, SONORITY], (1, 1))[:-1] + 1e-20)
        nuclei = voiced & (sonority > sonority.max() - _QUIETEST_SYLLABLE_DB)
        self.levels_db: list[float] = sonority.tolist()
        self.is_nucleus: list[bool] = nuclei.tolist()
        bins = (frames[:, PITCH] * PITCH_BINS_PER_SEMITONE + 0.5).astype(int)
        self._bins: list[int] = (bins * voiced).tolist()

    def pitches(self, places: list[int]) -> tuple[int, ...]:
        """The pitch bins of the voiced frames of these steps."""
        return tuple(each for place in places for each in self._bins[frames_of(place)] if each)


def frames_of(place: int) -> slice:
    return slice(place * FRAMES_PER_STEP, (place + 1) * FRAMES_PER_STEP)
