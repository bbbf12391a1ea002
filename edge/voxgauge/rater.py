"""One model's path from detected speech to a result."""

from typing import get_args

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.gate.detector import Speech
from voxgauge.gate.tracker import SpeechTracker
from voxgauge.models.bundle import Bundle
from voxgauge.models.runner import Runner
from voxgauge.models.spec import STEP_SAMPLES
from voxgauge.results import Reason, Result

_REASONS: tuple[Reason, ...] = get_args(Reason)


class Rater:
    def __init__(self, bundle: Bundle) -> None:
        self.spec = bundle.spec
        self.hop_steps = self.spec.hop_samples // STEP_SAMPLES
        self._runner = Runner(bundle)
        self.reset()

    def reset(self) -> None:
        self._runner.reset()
        self._tracker = SpeechTracker(self.hop_steps, self.spec.gates)

    def append(self, frames: Floats) -> None:
        self._runner.append(frames)

    def rate(self, speech: Speech | None, now: int, offset_s: float, *, final: bool) -> Result:
        """The result for the window that ends at step `now`."""
        if speech is None or speech.presence < self.spec.least_presence:
            speech = None
            self._tracker.dismiss(now)
        admission = speech and self._tracker.admit(speech, now, final=final)
        if speech is None or admission is None:
            return Result(model=self.spec.name, offset_s=offset_s, reason="no_speech")
        score = severity = probabilities = None
        reason: Reason | None = admission.reason
        if reason is None:
            outputs = self._runner.run(admission.utterance_steps * STEP_SAMPLES)
            reason = self._veto(outputs)
            if reason == "no_speech":
                return Result(model=self.spec.name, offset_s=offset_s, reason="no_speech")
        if reason is None:
            score, probabilities = self._read(outputs)
            severity = self.spec.scale.severity(score, probabilities)
        return Result(
            model=self.spec.name,
            offset_s=offset_s,
            score=score,
            severity=severity,
            probabilities=probabilities,
            reason=reason,
            speech_s=admission.new_steps * STEP_SAMPLES / SAMPLE_RATE,
            level_dbfs=speech.level_dbfs,
            snr_db=speech.snr_db,
        )

    def _veto(self, outputs: dict[str, Floats]) -> Reason | None:
        """A network declines a window through an output named after the reason."""
        for reason in _REASONS:
            if reason in outputs and reason in self.spec.gates and outputs[reason][0] > 0.5:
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
