"""The phone recogniser, on a stream. Only the reading task runs it."""

from pathlib import Path

import numpy as np
from msgspec import Struct

from voxgauge.features import SAMPLE_RATE, FeatureStreams, Floats, FrontEnd, extract
from voxgauge.models.backend import CPU, Backend
from voxgauge.models.bundle import SHIPPED, read_spec
from voxgauge.models.known_answer import load_verified
from voxgauge.models.spec import FORMAT, NetworkFile
from voxgauge.tasks.phones import PHONES

__all__ = ["FRAME_S", "PHONES", "RECOGNISER_FILE", "Recogniser", "RecogniserSpec"]

FRAME_S = 0.04
RECOGNISER_FILE = "recogniser.yaml"
_HOP_FRAMES = 96
_NO_ROWS = np.zeros((0, 1 + len(PHONES)), np.float32)


class RecogniserSpec(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: int = FORMAT
    network: NetworkFile
    front_end: FrontEnd


class Recogniser:
    """Gives a row of log-probabilities for each 40 ms: no new sound, and then each of `PHONES`.

    Only the middle of each window is kept, so rows come up to a second and a half late.
    """

    def __init__(self, backend: Backend = CPU, folder: Path = SHIPPED / "recogniser") -> None:
        spec = read_spec(folder / RECOGNISER_FILE, RecogniserSpec)
        self._network = load_verified(folder, spec.network, spec.front_end, backend)
        self._front_end, self._window = spec.front_end, self._network.step_frames
        self._row_frames = round(FRAME_S * SAMPLE_RATE / spec.front_end.hop_samples)
        self._margin = (self._window - _HOP_FRAMES) // 2
        self._features = FeatureStreams([spec.front_end])
        self._reset()

    def push(self, samples: Floats) -> Floats:
        """Take 16 kHz mono samples, in blocks of any size."""
        self._frames: Floats = np.concatenate([self._frames, *self._features.push(samples)])
        rows = [_NO_ROWS]
        while len(self._frames) >= self._window:
            logits = self._network.step(self._frames[: self._window])["phones"]
            first = self._margin // self._row_frames
            middle = logits[first : first + _HOP_FRAMES // self._row_frames]
            rows.append(middle - np.logaddexp.reduce(middle, axis=1, keepdims=True))
            self._frames = self._frames[_HOP_FRAMES:]
        return np.concatenate(rows)

    def flush(self) -> Floats:
        """The rows still owed. The next samples begin another stream."""
        owed = len(self._frames) - self._margin
        padding = -owed % _HOP_FRAMES + self._margin if owed > 0 else 0
        rows = self.push(np.zeros(padding * self._front_end.hop_samples, np.float32))
        self._reset()
        return rows[: -(-owed // self._row_frames)]

    def _reset(self) -> None:
        self._features.reset()
        silence = np.zeros(self._margin * self._front_end.hop_samples, np.float32)
        self._frames = extract(silence, self._front_end)
