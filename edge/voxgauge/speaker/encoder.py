"""Turns up to a second of speech into a vector that depends on who spoke."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct

from voxgauge.features import STEP_SAMPLES, FeatureStreams, Floats, FrontEnd
from voxgauge.models.bundle import SHIPPED, read_spec
from voxgauge.models.known_answer import load_verified
from voxgauge.models.spec import FORMAT, NetworkFile
from voxgauge.profile import Voiceprint
from voxgauge.speaker.space import Space

FOLDER = SHIPPED / "speaker"
SPEC_FILE = "speaker.yaml"
# Frames are long and bands narrow enough to show a low voice's harmonics.
FRONT_END = FrontEnd(
    frame_samples=768,
    hop_samples=512,
    fft_samples=768,
    preemphasis=0,
    filters="slaney",
    bands=96,
    low_hz=50,
    high_hz=7600,
    range_db=None,
)
# The speech behind one vector, in steps of 64 ms.
CHUNK_STEPS = 15
CHUNK_FRAMES = CHUNK_STEPS * STEP_SAMPLES // FRONT_END.hop_samples


class EncoderSpec(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: int = FORMAT
    # Changes whenever the vectors could; voiceprints of another version are refused.
    version: str
    network: NetworkFile
    # The least likeness to a voiceprint that passes for the user.
    threshold: float
    space_sha256: str = ""
    training: dict[str, Any] = {}
    results: dict[str, Any] = {}


class Encoder:
    """Use it from one thread."""

    def __init__(self, folder: Path = FOLDER) -> None:
        self.spec = read_spec(folder / SPEC_FILE, EncoderSpec)
        self._network = load_verified(folder, self.spec.network, FRONT_END)
        self.width = len(self.spec.network.known_answer["embedding"])
        self._folder, self._features = folder, FeatureStreams([FRONT_END])

    @cached_property
    def space(self) -> Space:
        return Space(self._folder, self.spec.space_sha256)

    def made(self, voiceprint: Voiceprint) -> bool:
        return (voiceprint.encoder, len(voiceprint.embedding)) == (self.spec.version, self.width)

    def embed_steps(self, steps: Floats) -> Floats:
        """For rows of 64 ms. The network takes a whole chunk, so a short word is repeated."""
        return self.embed(self.log_mel(np.resize(steps, (CHUNK_STEPS, STEP_SAMPLES))))

    def log_mel(self, speech: Floats) -> Floats:
        self._features.reset()
        return self._features.push(speech.ravel())[0]

    def embed(self, log_mel: Floats) -> Floats:
        """A unit vector for a chunk's frames, whatever their gain."""
        return unit(self._network.step(log_mel)["embedding"])


def unit(vectors: Floats) -> Floats:
    units: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)
    return units
