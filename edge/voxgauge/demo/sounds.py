"""What the demo's synthetic speaker can say and sing."""

from itertools import pairwise
from pathlib import Path

import numpy as np

RATE = 16_000
SENTENCES = Path(__file__).with_name("sentences.txt").read_text("utf-8").splitlines()
_FORMANTS_HZ = (850, 1220, 2810, 3900)
_USUAL_HZ = 210.0
_LEVEL = 10 ** (-22 / 20)
_ROOM_LEVEL = 10 ** (-66 / 20)  # As in the recording.
_FRAME = RATE // 50
_PAUSE_LEVEL = 10 ** (-55 / 20)


def sentences_in(recording: np.ndarray) -> dict[str, np.ndarray]:
    """Cuts the recording in the middle of its longest pauses."""
    frames = recording[: len(recording) // _FRAME * _FRAME].reshape(-1, _FRAME)
    spoken = np.flatnonzero(frames.std(axis=1) > _PAUSE_LEVEL)
    pauses = np.sort(np.argsort(np.diff(spoken))[1 - len(SENTENCES) :])
    cuts = [0, *((spoken[pauses] + spoken[pauses + 1]) // 2 * _FRAME), len(recording)]
    return dict(zip(SENTENCES, (recording[a:b] for a, b in pairwise(cuts)), strict=True))


def room(seconds: float, chance: np.random.Generator) -> np.ndarray:
    return chance.normal(0, _ROOM_LEVEL, round(seconds * RATE))


def vowel(chance: np.random.Generator) -> np.ndarray:
    times = _times(chance.uniform(3.5, 5.5))
    return _sung(_USUAL_HZ * (1 + 0.01 * np.sin(2 * np.pi * 4.3 * times)), chance)


def glide(chance: np.random.Generator) -> np.ndarray:
    return _sung(np.geomspace(160, chance.uniform(380, 460), len(_times(3))), chance)


def syllables(chance: np.random.Generator) -> np.ndarray:
    times = _times(3.5)
    opening = np.sin(2 * np.pi * chance.uniform(4, 5.5) * times).clip(0)
    return opening * _sung(np.full(len(times), _USUAL_HZ), chance) + room(3.5, chance)


def _times(seconds: float) -> np.ndarray:
    return np.arange(round(seconds * RATE)) / RATE


def _sung(hz: np.ndarray, chance: np.random.Generator) -> np.ndarray:
    """An "ah": harmonics through resonances, with a little breath."""
    phase, samples = 2 * np.pi * np.cumsum(hz) / RATE, np.zeros(len(hz))
    for order in range(1, int(6000 / hz.max())):
        at = order * hz
        gain = np.prod([each**2 / np.hypot(each**2 - at**2, 200 * at) for each in _FORMANTS_HZ], 0)
        samples += gain / order * np.sin(order * phase)
    samples = samples / samples.std() + chance.normal(0, 0.02, len(hz))
    return np.asarray(_LEVEL * samples)
