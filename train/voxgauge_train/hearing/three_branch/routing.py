"""The convolutional routing-attention branch, which works on the mel spectrogram."""

import math

import torch
from torch import nn
from torch.nn import functional

from voxgauge_train.hearing.three_branch.encoders import MEL_BANDS

_CLUSTERS = 8
_CENTROID_MEMORY = 0.99


class RoutingAttention(nn.Module):
    """Sparse attention: each centroid gathers its nearest steps, which attend only to each other.

    The centroids follow the steps by online k-means. A step that none gathers gets zeros.
    """

    centroids: torch.Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.keys, self.values, self.output = (nn.Linear(width, width) for _ in range(3))
        self.register_buffer("centroids", functional.normalize(torch.randn(_CLUSTERS, width)))

    def forward(self, steps: torch.Tensor) -> torch.Tensor:
        ears, count, width = steps.shape
        keys = functional.layer_norm(self.keys(steps), [width])
        nearest = (self.centroids @ keys.mT).topk(math.ceil(count / _CLUSTERS)).indices
        places = nearest.reshape(ears, -1, 1).expand(-1, -1, width)
        keys, values = (
            each.gather(1, places).unflatten(1, (_CLUSTERS, -1))
            for each in (keys, self.values(steps))
        )
        if self.training:
            moved = self.centroids.lerp(
                keys.detach().mean((0, 2)) / width**0.5, 1 - _CENTROID_MEMORY
            )
            self.centroids = functional.normalize(moved)
        attended = self.output(functional.scaled_dot_product_attention(keys, keys, values))
        return torch.zeros_like(steps).scatter_reduce(
            1, places, attended.flatten(1, 2), "mean", include_self=False
        )


class RoutingBranch(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.front = nn.Sequential(
            nn.Conv1d(MEL_BANDS, width, 3, stride=2, padding=1),
            nn.GELU(),
            nn.Conv1d(width, width, 3, stride=2, padding=1),
        )
        self.attention = RoutingAttention(width)
        self.feed_forward = nn.Sequential(
            nn.Conv1d(width, 2 * width, 3, padding=1), nn.GELU(), nn.Conv1d(2 * width, width, 1)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))

    def forward(self, mel: torch.Tensor) -> torch.Tensor:
        steps = self.norms[0](self.front(mel.mT).mT)
        steps = self.norms[1](steps + self.attention(steps))
        return self.norms[2](steps + self.feed_forward(steps.mT).mT)
