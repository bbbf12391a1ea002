"""The weights that a network starts from: Whisper's, and random ones for its own layers."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError
from numpy.random import Generator
from safetensors import SafetensorError
from safetensors.numpy import load_file

from voxgauge.features import Floats
from voxgauge_train.errors import RecipeError
from voxgauge_train.whisper.front_end import BANDS_HEARD, FRONT_END, quietest_input

_FILE = "model.safetensors"


def from_whisper(
    name_or_folder: str, *, layers: int, tokens: int, range_db: float
) -> dict[str, Floats]:
    """The first `layers`, laid out for `Encoder`, from a folder or from Hugging Face by name."""
    dropped = ("layer_norm.", *(f"layers.{index}." for index in range(layers, 64)))
    weights = {
        name: each.astype(np.float32)
        for stored, each in _load(name_or_folder).items()
        if (name := stored.partition("encoder.")[2]) and "encoder_attn" not in stored
        if not name.startswith(dropped)
    }
    first = weights.get("conv1.weight")
    if first is None or first.shape[1] != FRONT_END.bands:
        raise RecipeError(f"{name_or_folder} is not a Whisper with {FRONT_END.bands} mel bands")
    weights["conv1.bias"] += quietest_input(range_db) * first[:, BANDS_HEARD:].sum(axis=(1, 2))
    for name, kernel in ("conv1", first[:, :BANDS_HEARD]), ("conv2", weights["conv2.weight"]):
        weights[f"{name}.weight"] = kernel.transpose(0, 2, 1).reshape(len(kernel), -1)
    positions = weights.pop("embed_positions.weight")[: 2 * tokens]
    return weights | {"positions": positions.reshape(tokens, 2, -1).mean(axis=1)}


def random_layers(
    layers: Mapping[str, tuple[int, int, float]], rng: Generator
) -> dict[str, Floats]:
    """Dense layers, each given as its outputs, its inputs and its gain at the start."""
    weights = {}
    for name, (outputs, inputs, gain) in layers.items():
        weights[f"{name}.weight"] = rng.normal(0, gain / inputs**0.5, (outputs, inputs))
        weights[f"{name}.bias"] = np.zeros(outputs)
    return {name: each.astype(np.float32) for name, each in weights.items()}


def _load(name_or_folder: str) -> dict[str, np.ndarray]:
    path = Path(name_or_folder) / _FILE
    try:
        return dict(load_file(path if path.exists() else hf_hub_download(name_or_folder, _FILE)))
    except (OSError, ValueError, EntryNotFoundError, SafetensorError) as error:
        cause = str(error).partition("\n")[0]
        raise RecipeError(
            f"cannot load {name_or_folder}; give --whisper another or a folder ({cause})"
        ) from error
