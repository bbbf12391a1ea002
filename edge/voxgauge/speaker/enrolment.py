"""Learns the user's voice from their speech, keeping vectors and no audio."""

from voxgauge.errors import AudioError
from voxgauge.features import Floats
from voxgauge.profile import ENROLMENT_S, LEAST_ENROLMENT_S, Voiceprint
from voxgauge.results import Reason, Result
from voxgauge.speaker.encoder import Encoder
from voxgauge.speaker.voice_log import VoiceLog

_ADVICE: dict[Reason | None, str] = {
    "too_noisy": "the room is too noisy",
    "clipped": "the microphone's gain is too high",
}


class Enrolment:
    """A collector for `Scorer.collect`."""

    def __init__(self, encoder: Encoder | None = None) -> None:
        self._log = VoiceLog(encoder or Encoder())
        self.problem: str | None = None

    @property
    def progress(self) -> float:
        return min(self._log.speech_s / ENROLMENT_S, 1.0)

    def hear(self, result: Result, counted: Floats, hop: Floats) -> None:
        if result.score is None:
            self.problem = _ADVICE.get(result.reason, self.problem)
            return
        self.problem = None
        self._log.add(result, counted)

    def finish(self, *, microphone: str) -> Voiceprint:
        """Raises AudioError for two voices, or too little speech. Ten seconds will do."""
        if self._log.speech_s < LEAST_ENROLMENT_S:
            raise AudioError(
                f"heard {self._log.speech_s:.0f} s of usable speech, and enrolling needs"
                f" {LEAST_ENROLMENT_S:.0f} s or more, at best {ENROLMENT_S:.0f} s"
                + (f": {self.problem}" if self.problem else "")
            )
        if self._log.has_two_voices():
            raise AudioError("heard two voices; enrol again while only the user speaks")
        return self._log.voiceprint(microphone)
