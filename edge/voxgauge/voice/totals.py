"""The voice measures of a recording, a minute or a session."""

from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Iterable
from itertools import accumulate

from voxgauge.measures import Part, VoiceMeasures, add_part, pool
from voxgauge.results import Result, Voicing

__all__ = ["MeasureTally", "RecentMeasures", "VoiceMeasures"]

PITCH_BINS_PER_SEMITONE = 10
_POOLED = ("level_dbfs", "level_db_spl", "snr_db")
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
        self._voicings = _Voicings()
        self._vowel_s = 0.0
        for result in results:
            self.add(result)

    def add(self, result: Result) -> None:
        if result.reason == "other_speaker":
            return
        if result.speech_s:
            for name in _POOLED:
                add_part(self._parts, name, getattr(result, name), result.speech_s)
        if voicing := result.voicing:
            self._voicings.add(voicing)
            self._vowel_s = max(self._vowel_s, voicing.vowel_s)

    def measures(self) -> VoiceMeasures:
        return self._voicings.measures(self._parts, self._vowel_s)


class RecentMeasures:
    """What a `MeasureTally` would make of the user's results of the last `span_s` seconds."""

    def __init__(self, span_s: float) -> None:
        self._span_s = span_s
        self._results: deque[Result] = deque()
        self._values: dict[str, deque[tuple[float, float]]] = {name: deque() for name in _POOLED}
        self._vowels_s: deque[float] = deque()
        self._voicings = _Voicings()

    def add(self, result: Result) -> None:
        self._results.append(result)
        for name, values in self._values.items():
            if (value := getattr(result, name)) is not None:
                values.append((value, result.speech_s))
        if result.voicing:
            self._voicings.add(result.voicing)
            self._vowels_s.append(result.voicing.vowel_s)
        while self._results[0].offset_s <= result.offset_s - self._span_s:
            self._forget(self._results.popleft())

    def measures(self) -> VoiceMeasures:
        parts = {n: part for n, values in self._values.items() if (part := pool(n, values))}
        return self._voicings.measures(parts, max(self._vowels_s, default=0.0))

    def _forget(self, result: Result) -> None:
        for name, values in self._values.items():
            if getattr(result, name) is not None:
                values.popleft()
        if result.voicing:
            self._voicings.remove(result.voicing)
            self._vowels_s.popleft()


class _Voicings:
    def __init__(self) -> None:
        self._pitches: Counter[int] = Counter()
        self._syllables = 0
        self._articulating_s = self._pause_s = 0.0

    def add(self, voicing: Voicing) -> None:
        self._pitches.update(voicing.pitches)
        self._count_timing(voicing, 1)

    def remove(self, voicing: Voicing) -> None:
        for pitch in voicing.pitches:
            if left := self._pitches.pop(pitch) - 1:
                self._pitches[pitch] = left
        self._count_timing(voicing, -1)

    def measures(self, parts: dict[str, Part], vowel_s: float) -> VoiceMeasures:
        pitch_hz, pitch_range = self._pitch()
        spoken_s = self._articulating_s
        timed = spoken_s >= _SPEECH_FOR_TIMING_S and self._syllables
        return VoiceMeasures(
            **{name: part.value for name, part in parts.items()},
            pitch_hz=pitch_hz,
            pitch_range_semitones=pitch_range,
            syllables_per_s=self._syllables / spoken_s if timed else None,
            pause_share=self._pause_s / (self._pause_s + spoken_s) if timed else None,
            longest_vowel_s=vowel_s or None,
        )

    def _count_timing(self, voicing: Voicing, sign: int) -> None:
        """Rounded, so that taking away what was added leaves nothing."""
        self._syllables += sign * voicing.syllables
        self._articulating_s = round(self._articulating_s + sign * voicing.articulating_s, 6)
        self._pause_s = round(self._pause_s + sign * voicing.pause_s, 6)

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
