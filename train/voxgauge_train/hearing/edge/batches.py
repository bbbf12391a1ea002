"""Cuts examples into the windows that an `Ear` would rate, and varies them."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from voxgauge.features.stages import POWER_FLOOR
from voxgauge.hearing.level import NETWORK_FULL_SCALE_DB_SPL
from voxgauge_train.hearing.edge.network import STEPS, WINDOW_FRAMES
from voxgauge_train.hearing.examples import FRONT_END, Example

_SILENCE = float(np.log(POWER_FLOOR))
_CLEAN_RANGE_NATS = 9.0
_BANDS = np.arange(FRONT_END.bands)
_SMOOTH_CURVES = np.cos(np.outer(np.arange(1, 5), _BANDS) * np.pi / FRONT_END.bands)


def batch(examples: Sequence[Example], rng: Generator, *, varied: bool) -> dict[str, np.ndarray]:
    windows = [_window(example, rng, varied) for example in examples]
    return {name: np.array([each[name] for each in windows], np.float32) for name in windows[0]}


def _window(example: Example, rng: Generator, varied: bool) -> dict[str, np.ndarray]:
    start = _start(example, rng, anywhere=varied and rng.random() < 0.12)
    frames, spoken = _cut(example.frames, start, _SILENCE), _cut(example.spoken, start, 0)
    clean = _cut(example.clean, start, _SILENCE)
    clean = np.maximum(clean - clean.max(), -_CLEAN_RANGE_NATS) / 3 + 2
    # A sentence's score holds for a window as far as the window holds the sentence.
    held = spoken.sum() / max(1, min(example.spoken.sum(dtype=float), 0.6 * WINDOW_FRAMES))
    gains_db = example.full_scales_db_spl - NETWORK_FULL_SCALE_DB_SPL
    return {
        "frames": _varied(frames, rng) if varied else frames,
        "audiograms": example.audiograms,
        "gains_db": gains_db[:, None, None],
        "speech": spoken.reshape(STEPS, -1).mean(axis=1),
        "clean": clean if held else clean * np.nan,
        "score": example.scores if held else np.zeros_like(example.scores),
        "correlations": example.correlations if held else example.correlations * np.nan,
        "weight": np.array([min(held, 1.0) ** 2 if held else 0.5]),
    }


def _start(example: Example, rng: Generator, *, anywhere: bool) -> int:
    spoken, last = np.flatnonzero(example.spoken), len(example.frames) - WINDOW_FRAMES
    if anywhere or not len(spoken):
        return int(rng.integers(min(last, 0) - 64, max(last, 0) + 48))
    earliest = spoken[0] - 32
    latest = max(spoken[0], spoken[-1] - 96)
    return int(np.clip(rng.integers(earliest, latest + 1), min(last, 0), last))


def _cut(rows: np.ndarray, start: int, fill: float) -> np.ndarray:
    window = np.full((WINDOW_FRAMES, *rows.shape[1:]), fill, np.float32)
    kept = rows[max(start, 0) : max(start + WINDOW_FRAMES, 0)]
    window[max(-start, 0) :][: len(kept)] = kept
    return window


def _varied(frames: np.ndarray, rng: Generator) -> np.ndarray:
    """Changes too small to move HASPI: a little colour, a shifted band, a resampler's dull top."""
    curve = rng.normal(0, 0.15, len(_SMOOTH_CURVES)) @ _SMOOTH_CURVES
    if rng.random() < 0.5:
        curve -= rng.uniform(0, 1.5) * (np.maximum(_BANDS - 58, 0) / 5) ** 2
    shift = rng.choice([-1, 0, 0, 1])
    return frames[:, (_BANDS + shift).clip(0, _BANDS[-1])] + curve.astype(np.float32)
