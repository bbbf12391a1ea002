"""The edge network's weights before training: Whisper's, and a random head."""

import numpy as np
from numpy.random import Generator

from voxgauge.features import Floats
from voxgauge.hearing.loss import FREQUENCIES_HZ
from voxgauge_train.errors import RecipeError
from voxgauge_train.hearing.examples import CLEAN_BANDS, MODULATION_RATES
from voxgauge_train.hearing.pretrained import pretrained
from voxgauge_train.hearing.streaming.network import (
    BANDS_HEARD,
    FRONT_END,
    LEVEL_BANDS,
    QUIETEST_INPUT,
    SHAPES,
    TOKEN_FRAMES,
    TOKENS,
)

_LAYERS = 2
_HEAD_WIDTH = 128


def from_whisper(name_or_folder: str) -> dict[str, Floats]:
    encoder = pretrained(name_or_folder, "--whisper", ["whisper"]).encoder
    if encoder.num_mel_bins != FRONT_END.bands:
        raise RecipeError(
            f"{name_or_folder} takes {encoder.num_mel_bins} mel bands, and not {FRONT_END.bands}"
        )
    encoder.layers = encoder.layers[:_LAYERS]
    weights = {name: each.cpu().numpy() for name, each in encoder.state_dict().items()}
    del weights["layer_norm.weight"], weights["layer_norm.bias"]
    first, positions = weights["conv1.weight"], weights.pop("embed_positions.weight")
    weights["conv1.bias"] += QUIETEST_INPUT * first[:, BANDS_HEARD:].sum(axis=(1, 2))
    for name, kernel in ("conv1", first[:, :BANDS_HEARD]), ("conv2", weights["conv2.weight"]):
        weights[f"{name}.weight"] = kernel.transpose(0, 2, 1).reshape(len(kernel), -1)
    weights["positions"] = positions[: 2 * TOKENS].reshape(TOKENS, 2, -1).mean(axis=1)
    return weights


def new_head(width: int, rng: Generator) -> dict[str, Floats]:
    """For an encoder of this width. The layer `correlations` only serves training."""
    weights = {
        "norm.weight": np.ones(width),
        "norm.bias": np.zeros(width),
        "usual": np.zeros((TOKENS, width)),
        "contrast.weight": np.zeros((width, TOKEN_FRAMES * BANDS_HEARD)),
    }
    # Outputs, inputs, and the gain at the start.
    for name, (outputs, inputs, gain) in {
        "speech": (1, width, 0.1),
        "fidelity": (CLEAN_BANDS, width, 0.1),
        "signal": (_HEAD_WIDTH, width, 0.5),
        "audibility": (_HEAD_WIDTH, CLEAN_BANDS + 3 * LEVEL_BANDS + 2 * SHAPES, 1),
        "heard": (_HEAD_WIDTH, _HEAD_WIDTH, 1),
        "pooled": (_HEAD_WIDTH, 2 * _HEAD_WIDTH + len(FREQUENCIES_HZ), 1),
        "judged": (_HEAD_WIDTH, _HEAD_WIDTH, 1),
        "score": (1, _HEAD_WIDTH, 0.1),
        "correlations": (MODULATION_RATES, _HEAD_WIDTH, 0.1),
    }.items():
        weights[f"{name}.weight"] = rng.normal(0, gain / inputs**0.5, (outputs, inputs))
        weights[f"{name}.bias"] = np.zeros(outputs)
    return {name: each.astype(np.float32) for name, each in weights.items()}
