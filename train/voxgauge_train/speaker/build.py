"""Fits the projection that hides rooms, noise and microphones, and writes the shipped files."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator

from voxgauge.features import SAMPLE_RATE, FeatureStreams, Floats
from voxgauge.models import known_answer
from voxgauge.models.bundle import write_spec
from voxgauge.models.spec import STEP_SAMPLES
from voxgauge.speaker.encoder import CHUNK_STEPS, FRONT_END, SPEC_FILE, EncoderSpec, network_input
from voxgauge_train.activity import active_frames
from voxgauge_train.augment import Acoustics
from voxgauge_train.speaker import network
from voxgauge_train.speaker.voices import Voice

_PIECE_SAMPLES = 64 * STEP_SAMPLES
_PASSES = 2
# Of the mean variance within a speaker. It keeps near-silent directions from being amplified.
_SHRINKAGE = 0.1


def build(
    weights: network.Weights, voices: Sequence[Voice], acoustics: Acoustics, folder: Path, seed: int
) -> EncoderSpec:
    """The threshold is left at zero, to be set on other speakers."""
    rng = np.random.default_rng(seed)
    by_speaker = [
        network.embed(weights, np.array(list(_chunks(voice, acoustics, rng)))) for voice in voices
    ]
    content = network.to_tflite(weights, *whitening(by_speaker))
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "speaker.tflite"
    path.write_bytes(content)
    spec = EncoderSpec(
        version=hashlib.sha256(content).hexdigest()[:12],
        network=known_answer.record(path, FRONT_END, tolerance=0.5),
        threshold=0.0,
        training={
            "encoder": "Resemblyzer 0.1.4 (Apache-2.0)",
            "projection": sorted({voice.corpus for voice in voices}),
            "speakers": len(voices),
            "seed": seed,
        },
    )
    write_spec(folder / SPEC_FILE, spec)
    return spec


def whitening(by_speaker: Sequence[Floats]) -> tuple[Floats, Floats]:
    """The mean, and the matrix that makes one speaker vary equally in every direction."""
    within = np.cov(np.concatenate([each - each.mean(axis=0) for each in by_speaker]).T)
    variances, directions = np.linalg.eigh(within)
    projection = directions / np.sqrt(variances + _SHRINKAGE * variances.mean())
    return np.concatenate(by_speaker).mean(axis=0), projection.astype(np.float32)


def _chunks(voice: Voice, acoustics: Acoustics, rng: Generator) -> Iterator[Floats]:
    """Network inputs, with every four seconds in other acoustics."""
    features = FeatureStreams([FRONT_END])
    speech = np.concatenate([voice.enrolment, voice.trial])[: 50 * SAMPLE_RATE]
    pieces = speech[: len(speech) // _PIECE_SAMPLES * _PIECE_SAMPLES].reshape(-1, _PIECE_SAMPLES)
    for dry in [*pieces] * _PASSES:
        heard = acoustics.degrade(dry, rng, snr_db=rng.uniform(8, 35), overdrive_db=0).samples
        steps = heard.reshape(-1, STEP_SAMPLES)
        spoken = steps[active_frames(dry).reshape(len(steps), -1).mean(axis=1) >= 0.5]
        for end in range(CHUNK_STEPS, len(spoken) + 1, CHUNK_STEPS):
            features.reset()
            yield network_input(features.push(spoken[end - CHUNK_STEPS : end].ravel())[0])
