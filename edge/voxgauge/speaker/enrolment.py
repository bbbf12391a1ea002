"""Learns the user's voice from their speech, keeping vectors and no audio."""

from datetime import UTC, datetime

import numpy as np

from voxgauge.errors import AudioError
from voxgauge.features import STEP_SAMPLES, Floats
from voxgauge.profile import Voiceprint
from voxgauge.results import Reason, Result
from voxgauge.speaker.encoder import CHUNK_STEPS, Encoder
from voxgauge.voice.frames import STEP_S
from voxgauge.voice.totals import MeasureTally

WANTED_S = 30.0
LEAST_S = 10.0
_CHUNK_S = CHUNK_STEPS * STEP_S
# The vectors least like the rest are left out: a cough, or a word from someone helping.
_KEPT_SHARE = 0.9
_ADVICE: dict[Reason | None, str] = {
    "too_noisy": "the room is too noisy",
    "clipped": "the microphone's gain is too high",
}


class Enrolment:
    """A collector for `Scorer.collect`."""

    def __init__(self, encoder: Encoder | None = None) -> None:
        self._encoder = encoder or Encoder()
        self._waiting = np.zeros((0, STEP_SAMPLES), np.float32)
        self._vectors: list[Floats] = []
        self._measures = MeasureTally()
        self.problem: str | None = None

    @property
    def progress(self) -> float:
        return min(len(self._vectors) * _CHUNK_S / WANTED_S, 1.0)

    def hear(self, result: Result, counted: Floats, hop: Floats) -> None:
        if result.score is None:
            self.problem = _ADVICE.get(result.reason, self.problem)
            return
        self.problem = None
        self._measures.add(result)
        self._waiting = np.concatenate([self._waiting, counted])
        while len(self._waiting) >= CHUNK_STEPS:
            log_mel = self._encoder.log_mel(self._waiting[:CHUNK_STEPS])
            self._vectors.append(self._encoder.embed(log_mel))
            self._waiting = self._waiting[CHUNK_STEPS:]

    def finish(self, *, microphone: str) -> Voiceprint:
        """Raises AudioError if there was too little speech. Ten seconds will do, less well."""
        speech_s = len(self._vectors) * _CHUNK_S
        if speech_s < LEAST_S:
            raise AudioError(
                f"heard {speech_s:.0f} s of usable speech, and enrolling needs {LEAST_S:.0f} s"
                f" or more, at best {WANTED_S:.0f} s"
                + (f": {self.problem}" if self.problem else "")
            )
        vectors = np.array(self._vectors)
        likeness = vectors @ vectors.mean(axis=0)
        kept = np.argsort(-likeness)[: round(_KEPT_SHARE * len(vectors))]
        mean = vectors[kept].mean(axis=0)
        return Voiceprint(
            encoder=self._encoder.spec.version,
            embedding=tuple(mean.astype(float).round(5).tolist()),
            pitch_hz=self._measures.measures().pitch_hz,
            speech_s=speech_s,
            microphone=microphone,
            created=datetime.now(UTC),
        )
