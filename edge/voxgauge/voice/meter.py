"""Measures the steps that one model's results count, each of them once."""

import math
from collections import deque

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from voxgauge.features import Floats
from voxgauge.gate.detector import WINDOW_STEPS
from voxgauge.results import Result, Voicing
from voxgauge.voice.frames import (
    BANDS,
    FRAMES_PER_STEP,
    PITCH,
    SONORITY,
    STEP_S,
    voiced_frames,
)
from voxgauge.voice.syllables import SyllableCounter
from voxgauge.voice.totals import PITCH_BINS_PER_SEMITONE, MeasureTally
from voxgauge.voice.track import VoiceTrack
from voxgauge.voice.vowels import Vowel

_LIVE_S = 6.0
# In steps: a shorter gap is part of a word, and a longer one ends the utterance.
_SHORTEST_PAUSE, _LONGEST_PAUSE = 4, 31
_QUIETEST_SYLLABLE_DB = 22.0


class VoiceMeter:
    """`steps` are places in the track's window, oldest first."""

    def __init__(self, track: VoiceTrack) -> None:
        self._track = track
        self._syllables = SyllableCounter()
        self._recent: deque[Result] = deque()
        self._last_spoken: int | None = None

    def interrupt(self) -> None:
        """What came in between was not measured, so the gap is no pause."""
        self._last_spoken = None

    def speech(self, steps: NDArray[np.intp], now: int) -> Voicing:
        frames = self._track.frames()
        voiced = voiced_frames(frames)
        # Smoothing keeps the ripple of a rough voice from passing for syllables.
        sonority = 10 * np.log10(np.convolve(frames[:, SONORITY], (1, 1))[:-1] + 1e-20)
        levels = sonority.tolist()
        is_nucleus = (voiced & (sonority > sonority.max() - _QUIETEST_SYLLABLE_DB)).tolist()
        syllables = articulating = paused = 0
        for place in steps.tolist():
            step = now - WINDOW_STEPS + place
            gap = _LONGEST_PAUSE + 1 if self._last_spoken is None else step - self._last_spoken - 1
            if gap:
                self._syllables.pause()
            articulating += 1 + (gap if gap < _SHORTEST_PAUSE else 0)
            paused += gap if _SHORTEST_PAUSE <= gap <= _LONGEST_PAUSE else 0
            span = slice(place * FRAMES_PER_STEP, (place + 1) * FRAMES_PER_STEP)
            syllables += self._syllables.count(levels[span], is_nucleus[span])
            self._last_spoken = step
        return Voicing(
            pitches=_pitches(frames, voiced, steps),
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
                pitches=_pitches(frames, voiced_frames(frames), steps),
                vowel_s=(vowel.end - vowel.start) * STEP_S,
            ),
        )

    def with_live_measures(self, result: Result) -> Result:
        self._recent.append(result)
        while self._recent[0].offset_s <= result.offset_s - _LIVE_S:
            self._recent.popleft()
        return replace(result, voice=MeasureTally(self._recent).measures())


def _pitches(frames: Floats, voiced: NDArray[np.bool_], steps: NDArray[np.intp]) -> tuple[int, ...]:
    pitches = frames[:, PITCH].reshape(WINDOW_STEPS, -1)[steps]
    chosen = pitches[voiced.reshape(WINDOW_STEPS, -1)[steps]]
    return tuple((chosen * PITCH_BINS_PER_SEMITONE + 0.5).astype(int).tolist())
