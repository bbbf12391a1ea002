"""The encoder's operations in PyTorch."""

import torch
from torch.nn import functional

from voxgauge.features import Floats
from voxgauge_train.whisper.encoder import Operations


def _project(rows: torch.Tensor, matrix: Floats) -> torch.Tensor:
    with torch.autocast(rows.device.type, enabled=False):
        return rows.float() @ torch.from_numpy(matrix).to(rows.device, non_blocking=True)


def _attention(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor) -> torch.Tensor:
    """On so few tokens, PyTorch's fused attention is the slower."""
    shares = (query.transpose(1, 2) * query.shape[-1] ** -0.5) @ key.permute(0, 2, 3, 1)
    return (shares.softmax(-1) @ value.transpose(1, 2)).transpose(1, 2)


OPERATIONS = Operations(
    reshape=torch.reshape,
    concat=torch.cat,
    mean=lambda rows, axis: rows.mean(axis, keepdim=True),
    largest=lambda rows, axis: rows.amax(axis, keepdim=True),
    relu=functional.relu,
    clip=torch.clamp,
    gelu=functional.gelu,
    sigmoid=torch.sigmoid,
    softmax=lambda rows: rows.softmax(-1),
    project=_project,
    linear=functional.linear,
    layer_norm=lambda rows, weight, bias: functional.layer_norm(rows, weight.shape, weight, bias),
    attention=_attention,
)
