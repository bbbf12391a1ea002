"""The voice measures of a recording, a minute or a session."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

from voxgauge.measures import Part, VoiceMeasures, add_part
from voxgauge.results import Result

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
        self._parts: dict[str, Part] = {}
        self._pitches: Counter[int] = Counter()
        self._syllables = 0
        self._articulating_s = self._pause_s = self._vowel_s = 0.0
        for result in results:
            self.add(result)

    def add(self, result: Result) -> None:
        if result.reason == "other_speaker":
            return
        for name in ("level_dbfs", "level_db_spl", "snr_db"):
            add_part(self._parts, name, getattr(result, name), result.speech_s)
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
            **{name: part.value for name, part in self._parts.items()},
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
