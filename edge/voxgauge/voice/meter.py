"""Measures the steps that one model's results count, each of them once."""

import math

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from voxgauge.gate.detector import WINDOW_STEPS
from voxgauge.results import Result, Voicing
from voxgauge.voice.frames import BANDS, STEP_S
from voxgauge.voice.syllables import SyllableCounter
from voxgauge.voice.totals import RecentMeasures
from voxgauge.voice.track import VoiceTrack
from voxgauge.voice.vowels import Vowel
from voxgauge.voice.window import frames_of

_LIVE_S = 6.0
# In steps: a shorter gap is part of a word, and a longer one ends the utterance.
_SHORTEST_PAUSE, _LONGEST_PAUSE = 4, 31


class VoiceMeter:
    """`steps` are places in the track's window, oldest first."""

    def __init__(self, track: VoiceTrack) -> None:
        self._track = track
        self._syllables = SyllableCounter()
        self._recent = RecentMeasures(_LIVE_S)
        self._last_spoken: int | None = None

    def interrupt(self) -> None:
        """What came in between was not measured, so the gap is no pause."""
        self._last_spoken = None

    def speech(self, steps: NDArray[np.intp], now: int) -> Voicing:
        window, places = self._track.voiced(), steps.tolist()
        syllables = articulating = paused = 0
        for place in places:
            step = now - WINDOW_STEPS + place
            gap = _LONGEST_PAUSE + 1 if self._last_spoken is None else step - self._last_spoken - 1
            if gap:
                self._syllables.pause()
            articulating += 1 + (gap if gap < _SHORTEST_PAUSE else 0)
            paused += gap if _SHORTEST_PAUSE <= gap <= _LONGEST_PAUSE else 0
            span = frames_of(place)
            syllables += self._syllables.count(window.levels_db[span], window.is_nucleus[span])
            self._last_spoken = step
        return Voicing(
            pitches=window.pitches(places),
            syllables=syllables,
            articulating_s=articulating * STEP_S,
            pause_s=paused * STEP_S,
        )

    def vowel(self, vowel: Vowel, steps: NDArray[np.intp], result: Result) -> Result:
        """`result`, with what these steps of a held vowel add."""
        self.interrupt()
        frames = self._track.frames()
        snr_db = None
        if vowel.noise_power:
            bands = frames[:, BANDS].sum(axis=1).reshape(WINDOW_STEPS, -1)[steps]
            snr_db = 10 * math.log10(bands.mean() / vowel.noise_power)
        return replace(
            result,
            level_dbfs=10 * math.log10(np.square(self._track.samples()[steps]).mean() + 1e-20),
            snr_db=snr_db,
            voicing=Voicing(
                pitches=self._track.voiced().pitches(steps.tolist()),
                vowel_s=(vowel.end - vowel.start) * STEP_S,
            ),
        )

    def with_live_measures(self, result: Result) -> Result:
        self._recent.add(result)
        return replace(result, voice=self._recent.measures())
