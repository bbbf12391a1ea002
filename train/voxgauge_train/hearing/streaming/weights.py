"""The edge network's weights before training: an encoder's, and a random head."""

from pathlib import Path

import numpy as np
from numpy.random import Generator

from voxgauge.features import Floats
from voxgauge.hearing.loss import FREQUENCIES_HZ
from voxgauge_train.errors import RecipeError
from voxgauge_train.hearing.examples import MODULATION_RATES
from voxgauge_train.hearing.streaming.network import LEVEL_BANDS, RANGE_DB, SHAPES, TOKENS
from voxgauge_train.whisper import BANDS_HEARD, TOKEN_FRAMES
from voxgauge_train.whisper.weights import from_whisper, random_layers

_HEAD_WIDTH = 160


def encoder_weights(whisper: str, recogniser: Path | None, layers: int) -> dict[str, Floats]:
    """Whisper's, or those that a phone recogniser made of them."""
    weights = from_whisper(whisper, layers=layers, tokens=TOKENS, range_db=RANGE_DB)
    if recogniser is None:
        return weights
    try:
        kept = ("conv1.", "conv2.", *(f"layers.{index}." for index in range(layers)))
        with np.load(recogniser) as stored:
            tuned = {name: stored[name] for name in stored if name.startswith(kept)}
    except (OSError, ValueError, TypeError) as error:
        raise RecipeError(f"{recogniser}: is not a .npz file of weights") from error
    if "conv1.weight" not in tuned or tuned["conv1.weight"].shape != weights["conv1.weight"].shape:
        raise RecipeError(f"{recogniser}: was not trained from {whisper}")
    return weights | {name: each.astype(np.float32) for name, each in tuned.items()}


def new_head(width: int, rng: Generator) -> dict[str, Floats]:
    """For an encoder of this width. The layers `correlations` and `rival` only serve training."""
    fixed = {
        **{f"{name}.weight": np.ones(width) for name in ("early", "late")},
        **{f"{name}.bias": np.zeros(width) for name in ("early", "late")},
        "usual": np.zeros((TOKENS, width)),
        "contrast.weight": np.zeros((width, TOKEN_FRAMES * BANDS_HEARD)),
    }
    layers = {
        "speech": (1, width, 0.1),
        "fidelity": (LEVEL_BANDS, width, 0.1),
        "signal": (_HEAD_WIDTH, width, 0.5),
        "audibility": (_HEAD_WIDTH, 4 * LEVEL_BANDS + 2 * SHAPES, 1),
        "heard": (_HEAD_WIDTH, _HEAD_WIDTH, 1),
        "pooled": (_HEAD_WIDTH, 2 * _HEAD_WIDTH + len(FREQUENCIES_HZ), 1),
        "judged": (_HEAD_WIDTH, _HEAD_WIDTH, 1),
        "score": (1, _HEAD_WIDTH, 0.1),
        "correlations": (MODULATION_RATES, _HEAD_WIDTH, 0.1),
        "voices": (_HEAD_WIDTH, width, 0.7),
        "rival": (LEVEL_BANDS, _HEAD_WIDTH, 0.1),
        "counted": (_HEAD_WIDTH // 2, 2 * _HEAD_WIDTH, 1),
        "two_voices": (1, _HEAD_WIDTH // 2, 0.1),
    }
    return {n: each.astype(np.float32) for n, each in fixed.items()} | random_layers(layers, rng)
