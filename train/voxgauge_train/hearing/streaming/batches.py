"""Cuts examples into the windows that an `Ear` would rate, and varies them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from voxgauge.features import Floats, extract
from voxgauge.features.stages import POWER_FLOOR
from voxgauge.hearing.level import NETWORK_FULL_SCALE_DB_SPL
from voxgauge_train.data.activity import FRAME_SAMPLES
from voxgauge_train.hearing.examples import Example
from voxgauge_train.hearing.streaming.fidelity import fidelity
from voxgauge_train.hearing.streaming.network import (
    BANDS_HEARD,
    FRONT_END,
    HOP_FRAMES,
    TOKEN_FRAMES,
    TOKENS,
    WINDOW_FRAMES,
)

_SILENCE = float(np.log(POWER_FLOOR))
_BANDS = np.arange(FRONT_END.bands)
_SMOOTH_CURVES = np.cos(np.outer(np.arange(1, 5), _BANDS) * np.pi / FRONT_END.bands)
# From the front end's frames to those for which the reference is known.
_TO_REFERENCE = FRONT_END.hop_samples / FRAME_SAMPLES


@dataclass(frozen=True)
class Framed:
    """An example with frames in place of its samples."""

    frames: NDArray[np.float16]
    fidelity: NDArray[np.float16]
    labels: Example

    @classmethod
    def of(cls, example: Example) -> "Framed":
        frames = extract(example.samples.astype(np.float32), FRONT_END).astype(np.float16)
        nothing = np.zeros(0, np.float32)
        labels = replace(example, samples=nothing, clean=nothing)
        return cls(frames, fidelity(example).astype(np.float16), labels)


def batch(examples: Sequence[Framed], rng: Generator, *, varied: bool) -> dict[str, Floats]:
    windows = [_window(example, rng, varied) for example in examples]
    return {name: np.array([each[name] for each in windows], np.float32) for name in windows[0]}


def _window(example: Framed, rng: Generator, varied: bool) -> dict[str, np.ndarray]:
    labels = example.labels
    start = _start(example, rng, anywhere=varied and rng.random() < 0.1)
    frames = _rows(example.frames, start + np.arange(WINDOW_FRAMES), _SILENCE)
    # Two of the reference's frames for each token.
    places = (start + TOKEN_FRAMES * (np.arange(TOKENS)[:, None] + [0.3, 0.8])) * _TO_REFERENCE
    places = np.floor(places).astype(int)
    spoken = _rows(labels.spoken, places, 0).mean(axis=1)
    # A sentence's score holds for a window as far as the window holds the sentence.
    sentence_tokens = labels.spoken.sum(dtype=float) / _TO_REFERENCE / TOKEN_FRAMES
    held = spoken.sum() / max(1, min(sentence_tokens, 0.6 * TOKENS))
    gains_db = labels.full_scales_db_spl - NETWORK_FULL_SCALE_DB_SPL
    return {
        "frames": _varied(frames, rng) if varied else frames,
        "audiograms": labels.audiograms,
        "gains_db": gains_db[:, None, None],
        "speech": spoken,
        "fidelity": _rows(example.fidelity, places, 0).mean(axis=1),
        "score": labels.scores if held else np.zeros_like(labels.scores),
        "correlations": labels.correlations if held else labels.correlations * np.nan,
        "weight": np.array([min(held, 1.0) ** 2 if held else 0.5]),
    }


def _start(example: Framed, rng: Generator, *, anywhere: bool) -> int:
    spoken = np.flatnonzero(example.labels.spoken) / _TO_REFERENCE
    last = len(example.frames) - WINDOW_FRAMES
    if anywhere or not len(spoken):
        return int(rng.integers(min(last, 0) - 100, max(last, 0) + 100))
    if rng.random() < 0.25:
        # With silence around the signal, a window can hold up to a hop of it at either end.
        ends = spoken[0] - HOP_FRAMES, spoken[-1] + HOP_FRAMES - WINDOW_FRAMES
        return int(rng.uniform(min(ends), max(ends)))
    earliest, latest = spoken[0] - 60, max(spoken[0], spoken[-1] - 220)
    if last < 0:
        return int(rng.integers(last, 1 if rng.random() < 0.4 else last + 7))
    return int(np.clip(rng.uniform(earliest, latest), min(last, 0), last) + rng.integers(4))


def _rows(rows: np.ndarray, indices: np.ndarray, fill: float) -> Floats:
    taken = rows.take(indices, axis=0, mode="clip").astype(np.float32)
    taken[(indices < 0) | (indices >= len(rows))] = fill
    return taken


def _varied(frames: Floats, rng: Generator) -> Floats:
    """Changes too small to move HASPI: a little colour, a warped voice, a resampler's dull top."""
    curve = rng.normal(0, 0.15, len(_SMOOTH_CURVES)) @ _SMOOTH_CURVES
    if rng.random() < 0.5:
        curve -= rng.uniform(0, 1) * (np.maximum(_BANDS - BANDS_HEARD + 6, 0) / 5) ** 2
    shifts = np.rint(rng.uniform(-2.5, 2.5) * np.minimum(_BANDS / 26, 1)).astype(int)
    return np.asarray(frames[:, (_BANDS + shifts).clip(0, _BANDS[-1])] + curve, np.float32)
