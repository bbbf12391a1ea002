"""Training windows for `clarity`: each is heard twice, once clearly and once in a random room."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator

from voxgauge.features import STEP_SAMPLES, Floats, extract
from voxgauge.gate.detector import WINDOW_STEPS
from voxgauge_train.clarity.encoder import FRONT_END, TOKENS, WINDOW_FRAMES
from voxgauge_train.data.augment import Acoustics
from voxgauge_train.data.corpora import Clip, load_audio
from voxgauge_train.data.scenes import Scene, speech_scene, speechless_scene

_MARGIN_SAMPLES = 10 * STEP_SAMPLES
_SPEECHLESS_STEPS = 60


@dataclass(frozen=True)
class Window:
    frames: Floats
    speaking: np.ndarray  # For each token.
    snr_db: float
    overdrive_db: float


def spoken_pairs(clip: Clip, acoustics: Acoustics, rng: Generator) -> Iterator[list[Window]]:
    """Windows that end where the runtime would score: well into a phrase, or just after it."""
    dry = np.pad(load_audio(clip.path), rng.integers(_MARGIN_SAMPLES, size=2))
    clear = speech_scene(dry, acoustics, rng, snr_db=rng.uniform(20, 60), reverberant=False)
    degraded = speech_scene(
        dry,
        acoustics,
        rng,
        snr_db=rng.uniform(-9, 4) if rng.random() < 0.14 else None,
        overdrive_db=rng.uniform(17, 40) if rng.random() < 0.05 else None,
    )
    spoken = np.flatnonzero(clear.speaking)
    if len(spoken) < 3:
        return
    first, last = min(spoken[0] + 14, spoken[-1] + 3), spoken[-1] + 17
    edges = np.linspace(first, last, 2 + len(spoken) // 18)
    ends = rng.uniform(edges[:-1], edges[1:]).astype(int)
    for pair in zip(_cut(clear, ends), _cut(degraded, ends), strict=True):
        if pair[0].speaking.sum() >= 4:
            yield list(pair)


def speechless_pair(
    healthy: Sequence[Clip], vowels: Sequence[Path], acoustics: Acoustics, rng: Generator
) -> list[Window]:
    scene = speechless_scene(_SPEECHLESS_STEPS, healthy, vowels, acoustics, rng)
    return list(_cut(scene, np.array([rng.integers(15, 40), rng.integers(45, 72)])))


def _cut(scene: Scene, ends: np.ndarray) -> Iterator[Window]:
    """Windows that end at these steps, with silence outside the scene as around a file."""
    after = max(0, ends.max() - len(scene.speaking))
    frames = extract(np.pad(scene.samples, (0, after * STEP_SAMPLES)), FRONT_END)
    frames = np.pad(frames, ((WINDOW_FRAMES, 0), (0, 0)), constant_values=-36)
    speaking = np.pad(scene.speaking, (WINDOW_STEPS, after))
    token_steps = np.linspace(1, WINDOW_STEPS - 0.3, TOKENS).astype(int)
    for end in ends:
        start = end * STEP_SAMPLES // FRONT_END.hop_samples
        yield Window(
            frames[start : start + WINDOW_FRAMES],
            speaking[end + token_steps],
            scene.snr_db(slice(max(0, end - WINDOW_STEPS), end)),
            scene.overdrive_db,
        )
