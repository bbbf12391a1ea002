"""Pretrained encoders, by their name on Hugging Face or from a folder."""

from typing import Any

import torch
import transformers

from voxgauge_train.errors import RecipeError
from voxgauge_train.optimiser import device


def pretrained(name: str, option: str, kinds: list[str]) -> Any:
    # A speech recogniser's checkpoint has a head that is rightly left out, and would be listed.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = transformers.AutoModel.from_pretrained(name, dtype=torch.float32)
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise RecipeError(
            f"cannot load {name}; give {option} another or a folder ({cause})"
        ) from error
    if model.config.model_type not in kinds:
        raise RecipeError(f"{option} takes {' or '.join(kinds)}, not {model.config.model_type}")
    return model.eval().to(device())
