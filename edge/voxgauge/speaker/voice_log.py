"""The vectors of a stretch of speech: their voiceprint, and whether two people made them."""

from datetime import UTC, datetime

import numpy as np

from voxgauge.features import STEP_SAMPLES, Floats
from voxgauge.profile import Voiceprint
from voxgauge.results import Result
from voxgauge.speaker.encoder import CHUNK_STEPS, Encoder, unit
from voxgauge.voice.frames import STEP_S
from voxgauge.voice.totals import MeasureTally

CHUNK_S = CHUNK_STEPS * STEP_S
_MOST_VECTORS = 256
# The vectors least like the rest are left out: a cough, or a word from someone helping.
_KEPT_SHARE = 0.9
# A second voice needs this many vectors and this share, and a cosine to the first under this.
_FEWEST_OF_A_VOICE, _LEAST_SHARE_OF_A_VOICE, _TWO_VOICES_COSINE = 5, 0.1, 0.4
_TURN_GAP_S = 0.4


class VoiceLog:
    """Keeps no audio, and of a long stretch only an even sample of the vectors."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._waiting = np.zeros((0, STEP_SAMPLES), np.float32)
        self._vectors: list[Floats] = []
        self._chunks, self._stride = 0, 1
        self._measures = MeasureTally()
        self._heard_until_s, self._left_over = 0.0, False

    @property
    def speech_s(self) -> float:
        return self._chunks * CHUNK_S

    def add(self, result: Result, steps: Floats) -> None:
        """`steps` are the rows of 64 ms that `result` counted."""
        self._measures.add(result)
        # Single words are joined up, but the end of one person's turn is not joined to the next.
        paused = result.offset_s - result.speech_s - self._heard_until_s > _TURN_GAP_S
        if paused and self._left_over:
            self._waiting, self._left_over = self._waiting[:0], False
        was_waiting = len(self._waiting) and paused
        self._heard_until_s = result.offset_s
        self._waiting = np.concatenate([self._waiting, steps])
        while len(self._waiting) >= CHUNK_STEPS:
            chunk, self._waiting = np.split(self._waiting, [CHUNK_STEPS])
            self._left_over = not was_waiting and len(self._waiting) < CHUNK_STEPS // 3
            if self._chunks % self._stride == 0:
                self._vectors.append(self._encoder.embed_steps(chunk))
            self._chunks += 1
            if len(self._vectors) == _MOST_VECTORS:
                self._vectors, self._stride = self._vectors[::2], 2 * self._stride

    def mean(self) -> Floats:
        vectors = np.array(self._vectors)
        likeness = vectors @ vectors.mean(axis=0)
        kept = np.argsort(-likeness)[: round(_KEPT_SHARE * len(vectors))]
        return np.asarray(vectors[kept].mean(axis=0))

    def voiceprint(self, microphone: str) -> Voiceprint:
        return Voiceprint(
            encoder=self._encoder.spec.version,
            embedding=tuple(self.mean().astype(float).round(5).tolist()),
            pitch_hz=self._measures.measures().pitch_hz,
            speech_s=self.speech_s,
            microphone=microphone,
            created=datetime.now(UTC),
        )

    def has_two_voices(self) -> bool:
        """Whether the vectors fall into two groups that are too unlike for one person."""
        fewest = max(_FEWEST_OF_A_VOICE, _LEAST_SHARE_OF_A_VOICE * len(self._vectors))
        if len(self._vectors) < 2 * fewest:
            return False
        placed = unit(self._encoder.space.place(self._vectors))
        spread = placed - placed.mean(axis=0)
        for axis in np.linalg.eigh(spread @ spread.T)[1].T[-2:]:
            side = axis > 0
            for _ in range(5):  # Rounds of k-means.
                one, other = unit(placed[side].sum(axis=0)), unit(placed[~side].sum(axis=0))
                side = placed @ one > placed @ other
            if min(side.sum(), (~side).sum()) >= fewest and one @ other < _TWO_VOICES_COSINE:
                return True
        return False
