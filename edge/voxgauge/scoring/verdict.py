"""Adds one model's results up into a verdict on a recording, a minute or a session."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from voxgauge.hearing.channels import dead_ear
from voxgauge.measures import MEASURES, VoiceMeasures
from voxgauge.models.spec import Scale
from voxgauge.results import Outcome, Reason, Result, Side, TaskFields

# When most speech was declined for these reasons, the few windows that slipped through are suspect.
_SPOILERS: tuple[Reason, ...] = ("too_noisy", "clipped", "other_speaker", "two_voices")
_LEAST_SCORED_SHARE = 1 / 3
# A sliver of scores beside vowels or drills is their rough start or end. So are many scattered
# ones, unless some run unbroken for as long as a sentence.
_LEAST_BESIDE_DRILLS, _LEAST_IF_SCATTERED = 0.1, 1.0
_SENTENCE_S = 2.95


class Verdict(Struct, frozen=True, kw_only=True):
    """Either `score` or `reason` is set."""

    score: float | None = None
    severity: str | None = None
    probabilities: Mapping[str, float] | None = None
    reason: Reason | None = None
    speech_s: float = 0.0  # The speech behind the score.
    unscored_s: Mapping[Reason, float] = {}  # The rest of the speech, by reason.
    left: float | None = None
    right: float | None = None
    dead_ear: Side | None = None  # The one ear of two that heard nothing.


class Tally:
    """Weights each result by the speech it newly counted, in constant memory."""

    def __init__(self, scale: Scale, results: Iterable[Result] = ()) -> None:
        self._scale = scale
        self._speech_s = 0.0
        self._score = 0.0
        self._run_s = self._longest_run_s = 0.0
        self._probabilities = dict.fromkeys(scale.labels, 0.0)
        self._unscored_s: defaultdict[Reason, float] = defaultdict(float)
        self._ears: defaultdict[int, Tally] = defaultdict(lambda: Tally(scale))
        for result in results:
            self.add(result)

    def add(self, result: Result) -> None:
        if result.ears:
            for side, ear in enumerate(result.ears):
                self._ears[side].add(ear)
        elif result.score is not None:
            self._speech_s += result.speech_s
            self._run_s += result.speech_s
            self._longest_run_s = max(self._longest_run_s, self._run_s)
            self._score += result.score * result.speech_s
            for label, share in (result.probabilities or {}).items():
                self._probabilities[label] += share * result.speech_s
        elif result.reason is not None and result.speech_s:
            self._unscored_s[result.reason] += result.speech_s
            if result.reason == "no_speech":
                self._run_s = 0.0

    def verdict(self) -> Verdict:
        if self._ears:
            return self._better_ear()
        speech_s, unscored_s = self._speech_s, dict(self._unscored_s)
        spoiled_s = sum(unscored_s.get(reason, 0) for reason in _SPOILERS)
        spoiled = speech_s <= _LEAST_SCORED_SHARE * (speech_s + spoiled_s)
        least = _LEAST_IF_SCATTERED if self._longest_run_s < _SENTENCE_S else _LEAST_BESIDE_DRILLS
        if spoiled or speech_s < least * unscored_s.get("no_speech", 0):
            reason = max(unscored_s, key=unscored_s.__getitem__) if unscored_s else "no_speech"
            if speech_s:
                unscored_s[reason] += speech_s
            return Verdict(reason=reason, unscored_s=unscored_s)
        score = min(self._score / speech_s, 100.0)  # Rounding can pass it.
        probabilities = {label: total / speech_s for label, total in self._probabilities.items()}
        return Verdict(
            score=score,
            severity=self._scale.severity(score, probabilities),
            probabilities=probabilities,
            speech_s=speech_s,
            unscored_s=unscored_s,
        )

    def _better_ear(self) -> Verdict:
        """Over the whole time, as HASPI has it. The better ear of each window would be higher."""
        ears = [tally.verdict() for tally in self._ears.values()]
        dead = dead_ear([ear.reason != "no_speech" for ear in ears])
        # An ear that hears one voice while the other hears two may be scoring the wrong one.
        for ear in ears:
            if ear.reason == "two_voices":
                return replace(ear, dead_ear=dead)
        better = max(ears, key=lambda ear: -1 if ear.score is None else ear.score)
        if len(ears) == 1:
            return better
        return replace(better, left=ears[0].score, right=ears[1].score, dead_ear=dead)


def conclude(verdict: Verdict, measures: VoiceMeasures, outcome: Outcome | None) -> dict[str, Any]:
    """The fields of `Verdict` and `TaskFields`, for a file's verdict or a summary."""
    outcome = outcome or Outcome()
    found = asdict(outcome)
    if reason := found.pop("reason"):
        heard_s = verdict.speech_s + sum(verdict.unscored_s.values())
        if outcome.takes is not None:
            heard_s = sum(take.duration_s for take in outcome.takes)
        verdict = Verdict(reason=reason, unscored_s={reason: heard_s} if heard_s else {})
    if reason in ("other_speaker", "two_voices"):
        found = asdict(TaskFields(task=outcome.task))
    elif outcome.takes is None:
        for name, value in asdict(measures).items():
            if found[name] is None and outcome.task in MEASURES[name].tasks:
                found[name] = value
    return asdict(verdict) | found
