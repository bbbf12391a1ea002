"""The reading task."""

from collections import defaultdict

from voxgauge.features import Floats
from voxgauge.models.backend import Backend
from voxgauge.results import Outcome, Reason, Result
from voxgauge.tasks.meter import TaskMeter
from voxgauge.tasks.reading.assessment import Assessment
from voxgauge.tasks.reading.pauses import CatchingUp
from voxgauge.tasks.reading.prompt import pronounce
from voxgauge.tasks.recogniser import Recogniser

# Speech that the clarity score declines for these would be marked down for the same fault.
_SPOILING: tuple[Reason, ...] = ("too_noisy", "clipped")


class ReadingMeter(TaskMeter):
    def __init__(self, prompt: str | None, backend: Backend) -> None:
        self._assessment = Assessment(pronounce(prompt or ""))
        self._recogniser = CatchingUp(Recogniser(backend))
        self._speech_s: defaultdict[Reason | None, float] = defaultdict(float)

    @staticmethod
    def check_prompt(prompt: str) -> None:
        pronounce(prompt)

    @property
    def finished(self) -> bool:
        return self._assessment.finished

    def hear(self, samples: Floats) -> None:
        if not self._assessment.full:
            for rows in self._recogniser.push(samples):
                self._assessment.push(rows)

    def note(self, result: Result) -> None:
        self._speech_s[result.reason] += result.speech_s

    def flush(self) -> None:
        for rows in self._recogniser.flush():
            self._assessment.push(rows)
        self._assessment.flush()

    def outcome(self) -> Outcome:
        outcome = self._assessment.outcome()
        spoilt_s = {reason: self._speech_s[reason] for reason in _SPOILING}
        if sum(spoilt_s.values()) > sum(self._speech_s.values()) / 2:
            reason = max(spoilt_s, key=spoilt_s.__getitem__)
            return Outcome(unknown_words=outcome.unknown_words, reason=reason)
        return outcome
