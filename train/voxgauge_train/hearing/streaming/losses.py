"""What the edge network and its teacher are asked to predict."""

import torch
from torch.nn import functional

from voxgauge_train.hearing.streaming.fidelity import fidelity
from voxgauge_train.hearing.streaming.network import TOKENS, Network
from voxgauge_train.hearing.streaming.windows import Windows

Tensors = dict[str, torch.Tensor]

_WEIGHTS = {
    "scores": 1.0,
    "correlations": 8.0,
    "two_voices": 1.0,
    "speech": 0.3,
    "fidelity": 5.0,
    "rival": 5.0,
}


def predict(network: Network, frames: torch.Tensor, windows: Windows, bfloat16: bool) -> Tensors:
    """For the listeners of `windows`. Probabilities are given as logits."""
    with torch.autocast(frames.device.type, torch.bfloat16, enabled=bfloat16):
        sound = network.hear(frames)
        gains_db = windows.gains_db[..., None, None]
        listeners = zip(windows.audiograms.unbind(1), gains_db.unbind(1), strict=True)
        judged = torch.stack([network.judge(sound, *listener) for listener in listeners], 1)
    return {
        "scores": network.dense(judged.float(), "score")[..., 0],
        "correlations": network.dense(judged.float(), "correlations"),
        "two_voices": sound.two_voices[:, 0].float(),
        "speech": sound.speech[..., 0].float(),
        "fidelity": sound.fidelity.float(),
        "rival": network.dense(sound.voices.float(), "rival"),
    }


def haspi_losses(outputs: Tensors, windows: Windows) -> Tensors:
    weights = windows.weights[:, None]
    return {
        "scores": _crossed(outputs["scores"], windows.scores, weights),
        "correlations": _squared(outputs["correlations"], windows.correlations, weights[..., None]),
    }


def network_losses(outputs: Tensors, windows: Windows) -> Tensors:
    return haspi_losses(outputs, windows) | {
        "two_voices": _crossed(outputs["two_voices"], windows.two_voices),
        "speech": _crossed(outputs["speech"], windows.spoken.unflatten(1, (TOKENS, -1)).mean(2)),
        "fidelity": _squared(outputs["fidelity"], fidelity(windows.frames, windows.clean)),
        "rival": _squared(outputs["rival"], fidelity(windows.frames, windows.rival)),
    }


def total(losses: Tensors) -> torch.Tensor:
    return torch.stack([loss * _WEIGHTS[name] for name, loss in losses.items()]).sum()


def _crossed(
    logits: torch.Tensor, wanted: torch.Tensor, weights: torch.Tensor | float = 1.0
) -> torch.Tensor:
    """In both losses, a NaN in `wanted` asks for nothing."""
    each = functional.binary_cross_entropy_with_logits(
        logits, wanted.nan_to_num(), reduction="none"
    )
    return (each * wanted.isfinite() * weights).mean()


def _squared(
    found: torch.Tensor, wanted: torch.Tensor, weights: torch.Tensor | float = 1.0
) -> torch.Tensor:
    return (((found - wanted.nan_to_num()) * wanted.isfinite()).square() * weights).mean()
