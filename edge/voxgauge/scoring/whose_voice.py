"""Judges whose voice a whole task was in, which single seconds cannot show."""

from msgspec.structs import replace

from voxgauge.features import Floats
from voxgauge.profile import LEAST_VOICEPRINT_S, Profile, Voiceprint
from voxgauge.results import Outcome, Result
from voxgauge.speaker.check import SpeakerCheck
from voxgauge.speaker.encoder import Encoder
from voxgauge.speaker.following import followed, is_unfamiliar
from voxgauge.speaker.voice_log import VoiceLog


class WhoseVoice:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self._log = encoder, VoiceLog(encoder)

    def add(self, result: Result, steps: Floats) -> None:
        self._log.add(result, steps)

    def judged(
        self, outcome: Outcome, profile: Profile | None, check: SpeakerCheck | None
    ) -> Outcome:
        if outcome.takes is not None:
            return self._judged_exercise(outcome, check)
        if self._log.has_two_voices():
            return replace(outcome, reason="two_voices")
        if profile and (voice := self._voiceprint("")):
            return replace(outcome, unfamiliar_voice=is_unfamiliar(profile, voice, self._encoder))
        return outcome

    def learned(self, profile: Profile, microphone: str) -> Profile | None:
        if (voice := self._voiceprint(microphone)) and not self._log.has_two_voices():
            return followed(profile, voice, self._encoder)
        return None

    def _judged_exercise(self, outcome: Outcome, check: SpeakerCheck | None) -> Outcome:
        """A glide is nobody's usual voice, so it is trusted."""
        if not (check and outcome.pitch_hz) or outcome.task == "glide":
            return outcome
        vector = self._log.mean() if self._log.speech_s else None
        if check.could_make(vector, outcome.pitch_hz, prompted=True):
            return outcome
        return replace(outcome, reason="other_speaker")

    def _voiceprint(self, microphone: str) -> Voiceprint | None:
        enough = self._log.speech_s >= LEAST_VOICEPRINT_S
        return self._log.voiceprint(microphone) if enough else None
