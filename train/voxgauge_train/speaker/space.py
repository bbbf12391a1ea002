"""Fits the space in which the runtime compares voices, to an encoder that is already trained."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import soxr
from msgspec.structs import replace
from numpy.random import Generator

from voxgauge.features import SAMPLE_RATE, STEP_SAMPLES, Floats
from voxgauge.models.bundle import write_spec
from voxgauge.speaker.encoder import CHUNK_STEPS, SPEC_FILE, Encoder
from voxgauge.speaker.space import SPACE_FILE
from voxgauge_train.data.activity import active_frames
from voxgauge_train.data.augment import Acoustics

_PIECE_SAMPLES = 64 * STEP_SAMPLES
_LENGTHS = (15, 15, 15, 9, 6, 4, 2)  # In steps: seconds of a sentence, words and single sounds.
# Full whitening would also raise the directions that hold nothing but noise.
_SHRINKAGE = 4.0


def fit_space(
    folder: Path, speakers: Iterable[Floats], acoustics: Acoustics, rng: Generator
) -> None:
    """Centres the vectors, and damps the directions in which one speaker's vary."""
    encoder = Encoder(folder)
    voices = [np.array(list(_vectors(each, encoder, acoustics, rng))) for each in speakers]
    voices = [each for each in voices if len(each)]
    vectors = np.concatenate(voices)
    within = np.concatenate([each - each.mean(axis=0) for each in voices])
    variances, axes = np.linalg.eigh(np.cov(within.T))
    matrix = axes / np.sqrt(variances + _SHRINKAGE * variances.mean())
    centre = vectors.mean(axis=0)
    matrix /= np.sqrt(np.square((vectors - centre) @ matrix).sum(axis=1).mean())
    np.save(folder / SPACE_FILE, np.vstack([centre, matrix]).astype(np.float16))
    sha256 = hashlib.sha256((folder / SPACE_FILE).read_bytes()).hexdigest()
    write_spec(folder / SPEC_FILE, replace(encoder.spec, space_sha256=sha256))


def _vectors(
    speech: Floats, encoder: Encoder, acoustics: Acoustics, rng: Generator
) -> Iterator[Floats]:
    """From pieces, as if from other days: in other acoustics, and a little higher or lower."""
    for day in range(int(np.clip(len(speech) // _PIECE_SAMPLES, 3, 12))):
        start = rng.integers(max(len(speech) - _PIECE_SAMPLES, 1))
        piece = speech[start : start + _PIECE_SAMPLES]
        if day % 2:
            piece = soxr.resample(piece, SAMPLE_RATE, SAMPLE_RATE * np.exp(rng.normal(0, 0.03)))
        piece = piece[: len(piece) // STEP_SAMPLES * STEP_SAMPLES]
        spoken = active_frames(piece).reshape(-1, 4).mean(axis=1) >= 0.5
        if spoken.sum() <= CHUNK_STEPS:
            continue
        if day:
            snr_db, reverberant = rng.uniform(12, 45), rng.random() < 0.4
            piece = acoustics.degrade(piece, rng, snr_db=snr_db, reverberant=reverberant).samples
        steps = piece.reshape(-1, STEP_SAMPLES)[spoken].astype(np.float32)
        for length in _LENGTHS:
            first = rng.integers(len(steps) - length + 1)
            yield encoder.embed_steps(steps[first : first + length])
