"""One model's path from detected speech to a result."""

from typing import get_args

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from voxgauge.features import STEP_SAMPLES, Floats
from voxgauge.gate.detector import WINDOW_STEPS, Speech
from voxgauge.gate.tracker import Admission, SpeechTracker
from voxgauge.models.bundle import Bundle
from voxgauge.results import Reason, Result
from voxgauge.scoring.runner import Runner
from voxgauge.speaker.check import SpeakerCheck
from voxgauge.voice.frames import STEP_S
from voxgauge.voice.meter import VoiceMeter
from voxgauge.voice.track import VoiceTrack
from voxgauge.voice.vowels import Vowel

_REASONS: tuple[Reason, ...] = get_args(Reason)
_NO_STEPS = np.zeros(0, np.intp)
# The gate's presence, above which a sound that the network declines is not just noise.
_SURELY_A_VOICE = 0.6


class SpeechModel:
    def __init__(self, bundle: Bundle, track: VoiceTrack, *, measures: bool) -> None:
        self.spec = bundle.spec
        self.hop_steps = self.spec.hop_samples // STEP_SAMPLES
        self.speaker: SpeakerCheck | None = None
        self.spl_offset_db: float | None = None
        self._runner, self._track, self._measures = Runner(bundle), track, measures
        self.kept_samples = self._runner.kept_samples
        self.reset()

    def reset(self) -> None:
        self._runner.reset()
        self._tracker = SpeechTracker(self.hop_steps, self.spec.gates)
        self._meter = VoiceMeter(self._track)
        self._counted_until = 0
        # The places in the window of the steps that the last result counted.
        self.counted: NDArray[np.intp] = _NO_STEPS

    def append(self, frames: Floats) -> None:
        self._runner.append(frames)

    def rest(self, now: int, offset_s: float) -> Result:
        """The result for a window that is known to hold nothing."""
        self.counted = _NO_STEPS
        self._tracker.dismiss(now)
        return Result(model=self.spec.name, offset_s=offset_s, reason="no_speech")

    def rate(self, speech: Speech | None, now: int, offset_s: float, *, final: bool) -> Result:
        """The result for the window that ends at step `now`."""
        self.counted = _NO_STEPS
        result = Result(model=self.spec.name, offset_s=offset_s, reason="no_speech")
        if speech is not None and speech.presence >= self.spec.least_presence:
            speech = self._track.without_vowels(speech)
        else:
            speech = None
        if speech is None:
            self._tracker.dismiss(now)
        if vowel := self._track.vowel_after(self._counted_until):
            result = self._measure_vowel(vowel, result, now)
        elif (
            speech
            and (final or not self._worth_waiting(speech, now))
            and (admission := self._tracker.admit(speech, now, final=final))
        ):
            result = self._judge(speech, admission, result, now)
        if result.level_dbfs is None:
            return result
        if self.spl_offset_db is not None:
            result = replace(result, level_db_spl=result.level_dbfs + self.spl_offset_db)
        return self._meter.with_live_measures(result) if self._measures else result

    def _worth_waiting(self, speech: Speech, now: int) -> bool:
        """Whether the next hop will show better what is sounding, or who is speaking."""
        return self._track.may_be_vowel(speech, self.hop_steps) or (
            self.speaker is not None
            and not self.speaker.can_judge(speech.steps, now - self._counted_until, self.hop_steps)
        )

    def _measure_vowel(self, vowel: Vowel, blank: Result, now: int) -> Result:
        first = now - WINDOW_STEPS
        steps = np.arange(max(vowel.start, self._counted_until, first), vowel.end) - first
        self._counted_until = vowel.end
        result = replace(blank, speech_s=len(steps) * STEP_S)
        held = np.arange(max(vowel.start, first), vowel.end) - first
        if self.speaker and not self.speaker.could_hold(vowel, self._track.samples()[held]):
            return replace(result, reason="other_speaker")
        self.counted = steps
        return self._meter.vowel(vowel, steps, result)

    def _judge(self, speech: Speech, admission: Admission, blank: Result, now: int) -> Result:
        reason: Reason | None = admission.reason
        if reason is None:
            if self.spec.context == "descriptors":
                outputs = self._runner.run_described(self._track.samples(), speech.steps)
            else:
                outputs = self._runner.run(admission.utterance_steps * STEP_SAMPLES)
            reason = self._veto(outputs)
            if reason == "no_speech":
                return self._not_words(speech, admission, blank)
        self._counted_until = now
        result = replace(blank, reason=reason, speech_s=admission.new_steps * STEP_S)
        if self.speaker:
            likeness = self.speaker.likeness(self._track.samples(), speech.steps, now)
            result = replace(result, likeness=likeness)
            if likeness < self.speaker.threshold:
                self._meter.interrupt()
                return replace(result, reason=reason or "other_speaker")
        self.counted = speech.steps.nonzero()[0][-admission.new_steps :]
        voicing = None
        # In that much noise, the pitch and the peaks may be the noise's.
        if self._measures and reason in (None, "clipped"):
            voicing = self._meter.speech(self.counted, now)
        else:
            self._meter.interrupt()
        if reason is None:
            score, probabilities = self._read(outputs)
            severity = self.spec.scale.severity(score, probabilities)
            result = replace(result, score=score, severity=severity, probabilities=probabilities)
        return replace(
            result,
            level_dbfs=speech.level_dbfs,
            snr_db=speech.snr_db,
            voicing=voicing,
            enrolled=self.speaker is not None,
        )

    def _not_words(self, speech: Speech, admission: Admission, blank: Result) -> Result:
        """A drill or a rough vowel is counted, so that its stray scores are seen to be few."""
        self._meter.interrupt()
        is_voice = speech.presence >= _SURELY_A_VOICE
        return replace(blank, speech_s=admission.new_steps * STEP_S) if is_voice else blank

    def _veto(self, outputs: dict[str, Floats]) -> Reason | None:
        """A network declines a window through an output named after the reason."""
        for reason in _REASONS:
            obeyed = reason == "no_speech" or reason in self.spec.gates
            if obeyed and reason in outputs and outputs[reason][0] > 0.5:
                return reason
        return None

    def _read(self, outputs: dict[str, Floats]) -> tuple[float, dict[str, float]]:
        scale = self.spec.scale
        if scale.values:
            shares = outputs["probabilities"].tolist()
            total = sum(shares)  # Quantized probabilities do not quite add up to one.
            shares = [share / total for share in shares]
            score = scale.score(shares)
        else:
            score = 100 * float(outputs["score"][0])
            shares = scale.probabilities(score)
        return min(max(score, 0.0), 100.0), dict(zip(scale.labels, shares, strict=True))
