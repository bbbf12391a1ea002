"""The voice measures of a recording, a minute or a session."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

from voxgauge.results import Result, VoiceMeasures

__all__ = ["MeasureTally", "VoiceMeasures"]

PITCH_BINS_PER_SEMITONE = 10
_FRAMES_FOR_PITCH = 5
_FRAMES_FOR_RANGE = 15
_SPEECH_FOR_TIMING_S = 0.9
# Further from the median than this lie creak and octave errors, which are not intonation.
_BELOW_MEDIAN, _ABOVE_MEDIAN = 9 * PITCH_BINS_PER_SEMITONE, 14 * PITCH_BINS_PER_SEMITONE


class MeasureTally:
    """Adds one model's results up, in constant memory.

    Covers the user's unscored speech too, since a low SNR is what explains `too_noisy`.
    """

    def __init__(self, results: Iterable[Result] = ()) -> None:
        self._power, self._spl_power, self._snr_db = _Mean(), _Mean(), _Mean()
        self._pitches: Counter[int] = Counter()
        self._syllables = 0
        self._articulating_s = self._pause_s = self._vowel_s = 0.0
        for result in results:
            self.add(result)

    def add(self, result: Result) -> None:
        if result.reason == "other_speaker":
            return
        if result.level_dbfs is not None:
            self._power.add(10 ** (result.level_dbfs / 10), result.speech_s)
        if result.level_db_spl is not None:
            self._spl_power.add(10 ** (result.level_db_spl / 10), result.speech_s)
        if result.snr_db is not None:
            self._snr_db.add(result.snr_db, result.speech_s)
        if voicing := result.voicing:
            self._pitches.update(voicing.pitches)
            self._syllables += voicing.syllables
            self._articulating_s += voicing.articulating_s
            self._pause_s += voicing.pause_s
            self._vowel_s = max(self._vowel_s, voicing.vowel_s)

    def measures(self) -> VoiceMeasures:
        pitch_hz, pitch_range = self._pitch()
        spoken_s = self._articulating_s
        timed = spoken_s >= _SPEECH_FOR_TIMING_S and self._syllables
        return VoiceMeasures(
            level_dbfs=_decibels(self._power.value()),
            level_db_spl=_decibels(self._spl_power.value()),
            snr_db=self._snr_db.value(),
            pitch_hz=pitch_hz,
            pitch_range_semitones=pitch_range,
            syllables_per_s=self._syllables / spoken_s if timed else None,
            pause_share=self._pause_s / (self._pause_s + spoken_s) if timed else None,
            longest_vowel_s=self._vowel_s or None,
        )

    def _pitch(self) -> tuple[float | None, float | None]:
        bins = sorted(self._pitches)
        ranks = [0, *accumulate(map(self._pitches.__getitem__, bins))]
        if ranks[-1] < _FRAMES_FOR_PITCH:
            return None, None

        def at(rank: float) -> int:
            return bins[bisect_left(ranks, rank) - 1]

        median = at(ranks[-1] / 2)
        pitch_hz = 2 ** (median / PITCH_BINS_PER_SEMITONE / 12)
        first = ranks[bisect_left(bins, median - _BELOW_MEDIAN)]
        count = ranks[bisect_left(bins, median + _ABOVE_MEDIAN)] - first
        if count < _FRAMES_FOR_RANGE:
            return pitch_hz, None
        spread = at(first + 0.95 * count) - at(first + 0.05 * count)
        return pitch_hz, spread / PITCH_BINS_PER_SEMITONE


class _Mean:
    def __init__(self) -> None:
        self._total = self._weight = 0.0

    def add(self, value: float, weight: float) -> None:
        self._total += value * weight
        self._weight += weight

    def value(self) -> float | None:
        return self._total / self._weight if self._weight else None


def _decibels(power: float | None) -> float | None:
    return 10 * math.log10(power) if power else None
