"""The scaffold of every network that PyTorch trains: AdamW, with a warm-up and a linear fall."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from voxgauge.features import Floats


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def as_tensors(arrays: Mapping[str, np.ndarray]) -> dict[str, torch.Tensor]:
    return {name: torch.tensor(each, device=device()) for name, each in arrays.items()}


def as_arrays(tensors: Mapping[str, torch.Tensor]) -> dict[str, Floats]:
    return {name: each.detach().float().cpu().numpy() for name, each in tensors.items()}


@dataclass(frozen=True)
class Group:
    weights: Sequence[torch.Tensor]
    learning_rate: float
    # A pretrained part should wait longer, so that a random head does not undo what it knows.
    warm_up_share: float = 0.03


class Optimiser:
    def __init__(self, *groups: Group, weight_decay: float = 0.05) -> None:
        self._groups = groups
        self._weights = [each.requires_grad_() for group in groups for each in group.weights]
        self._adamw = torch.optim.AdamW(
            [{"params": list(group.weights)} for group in groups],
            betas=(0.9, 0.98),
            weight_decay=weight_decay,
            fused=True,
        )

    def step(self, loss: torch.Tensor, progress: float) -> None:
        """`progress` runs from 0 to 1, counted in steps or in time."""
        for group, state in zip(self._groups, self._adamw.param_groups, strict=True):
            rising, falling = progress / group.warm_up_share, 1 - progress
            share = min(rising, falling / (1 - group.warm_up_share))
            state["lr"] = group.learning_rate * max(share, 1e-3)
        self._adamw.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._weights, 1.0, foreach=True)
        self._adamw.step()


def for_steps(steps: int) -> Iterator[float]:
    return (step / steps for step in range(steps))
