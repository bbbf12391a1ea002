"""Training windows for the gate: speech of every severity in noise, and other sounds."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from voxgauge.features import STEP_SAMPLES, extract
from voxgauge.gate.detector import FRONT_END, WINDOW_FRAMES, WINDOW_STEPS
from voxgauge_train.data.augment import Acoustics
from voxgauge_train.data.corpora import Clip, load_audio
from voxgauge_train.data.scenes import Scene, speech_scene, speechless_scene

SCENE_STEPS = 80
_FRAMES_PER_STEP = WINDOW_FRAMES // WINDOW_STEPS
_SPEECHLESS_SHARE = 0.5


@dataclass(frozen=True)
class Examples:
    """Scenes of equal length. Each has a window of silence at both ends, as a file has."""

    frames: np.ndarray  # (scenes, steps, frames in a step, bands), as 8-bit integers.
    speaking: np.ndarray  # The rest are (scenes, steps).
    speech_power: np.ndarray
    noise_power: np.ndarray

    def windows(
        self, scenes: np.ndarray, rng: Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A random window of each of these scenes, its speech flags, and its SNR in dB."""
        size, scenes = len(scenes), scenes[:, None]
        starts = rng.integers(-WINDOW_STEPS + 4, SCENE_STEPS - WINDOW_STEPS // 2, size=(size, 1))
        steps = starts + np.arange(WINDOW_STEPS)
        inside, steps = (steps >= 0) & (steps < SCENE_STEPS), steps.clip(0, SCENE_STEPS - 1)
        frames = self.frames[scenes, steps]
        frames[~inside] = -127
        speaking = self.speaking[scenes, steps] & inside
        speech, noise = (
            (power[scenes, steps] * speaking).sum(axis=1) + 1e-12
            for power in (self.speech_power, self.noise_power)
        )
        return frames.reshape(size, WINDOW_FRAMES, -1), speaking, 10 * np.log10(speech / noise)


def make_examples(
    simulated: Sequence[Clip],
    healthy: Sequence[Clip],
    vowels: Sequence[Path],
    acoustics: Acoustics,
    *,
    scenes: int,
    seed: int,
) -> Examples:
    columns = []
    for index in tqdm(range(scenes), "gate scenes", disable=None):
        rng = np.random.default_rng([seed, index])
        if rng.random() < _SPEECHLESS_SHARE:
            scene = speechless_scene(SCENE_STEPS, healthy, vowels, acoustics, rng)
        else:
            scene = _spoken(healthy if rng.random() < 0.3 else simulated, acoustics, rng)
        frames = np.round(extract(scene.samples, FRONT_END) * 127).astype(np.int8)
        frames = frames.reshape(SCENE_STEPS, _FRAMES_PER_STEP, -1)
        columns.append((frames, scene.speaking, scene.speech_power, scene.noise_power))
    return Examples(*map(np.stack, zip(*columns, strict=True)))


def _spoken(clips: Sequence[Clip], acoustics: Acoustics, rng: Generator) -> Scene:
    count = SCENE_STEPS * STEP_SAMPLES
    dry = np.zeros(0, np.float32)
    while len(dry) < 0.6 * count:
        samples = load_audio(clips[int(rng.integers(len(clips)))].path)
        start = rng.integers(max(1, len(samples) - count))
        gap = np.zeros(int(rng.uniform(0, 0.6) ** 2 * count), np.float32)
        dry = np.concatenate([dry, gap, samples[start:] / np.abs(samples).max()])
    dry = np.pad(dry, (0, count))[:count]
    # The gate must find buried and clipped speech too, so that its reason can be given.
    snr_db = rng.uniform(-6, 5) if rng.random() < 0.18 else None
    overdrive_db = rng.uniform(6, 35) if rng.random() < 0.06 else None
    return speech_scene(dry, acoustics, rng, snr_db=snr_db, overdrive_db=overdrive_db)
