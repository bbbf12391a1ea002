"""Turns up to a second of speech into a vector that depends on who spoke."""

from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct

from voxgauge.features import FeatureStreams, Floats, FrontEnd
from voxgauge.models.bundle import SHIPPED, read_spec
from voxgauge.models.known_answer import load_verified
from voxgauge.models.spec import FORMAT, NetworkFile

FOLDER = SHIPPED / "speaker"
SPEC_FILE = "speaker.yaml"
FRONT_END = FrontEnd(
    frame_samples=400,
    hop_samples=256,
    fft_samples=400,
    preemphasis=0,
    filters="slaney",
    bands=40,
    low_hz=0,
    high_hz=8000,
    range_db=None,
)
# The speech behind one vector, in steps of 64 ms, and the frames of it that the network sees.
CHUNK_STEPS = 15
CHUNK_FRAMES = 30


class EncoderSpec(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: int = FORMAT
    # Changes whenever the vectors could; voiceprints of another version are refused.
    version: str
    network: NetworkFile
    # The similarity to a voiceprint at which the user and someone else are equally likely.
    threshold: float
    training: dict[str, Any] = {}
    results: dict[str, Any] = {}


class Encoder:
    """Use it from one thread."""

    def __init__(self, folder: Path = FOLDER) -> None:
        self.spec = read_spec(folder / SPEC_FILE, EncoderSpec)
        self._network = load_verified(folder, self.spec.network, FRONT_END)
        self.width = len(self.spec.network.known_answer["embedding"])
        self._features = FeatureStreams([FRONT_END])

    def embed(self, speech: Floats) -> Floats:
        """A unit vector for these samples, whatever their gain."""
        self._features.reset()
        frames = chunk_frames(self._features.push(speech.ravel())[0])
        self._network.reset()
        for start in range(0, len(frames), self._network.step_frames):
            outputs = self._network.step(frames[start : start + self._network.step_frames])
        return unit(outputs["embedding"])


def chunk_frames(log_mel: Floats) -> Floats:
    """The loudest frames in order, at a mean power of one.

    They are the least touched by noise, and leaving out the rest halves the work.
    """
    power = np.exp(log_mel).mean(axis=1)
    loudest = np.sort(np.argsort(-power)[: min(CHUNK_FRAMES, len(power) * 3 // 4)])
    chosen = np.resize(loudest, CHUNK_FRAMES)
    frames: Floats = log_mel[chosen] - np.log(power[chosen].mean())
    return frames


def unit(vectors: Floats) -> Floats:
    units: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)
    return units
