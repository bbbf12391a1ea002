"""The encoder's layers, on windows of log-mel frames shaped (batch, frames, bands)."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from voxgauge.features import Floats
from voxgauge_train.whisper.front_end import BANDS_HEARD, UNIT_DB, quietest_input

# A token is 40 ms, twice as long as Whisper's, which halves the cost.
TOKEN_FRAMES = 4
_ATTENTION_WIDTH = 64
_DB_PER_NAT = 10 / math.log(10)

Tensor = Any


@dataclass(frozen=True, kw_only=True)
class Operations:
    reshape: Callable[[Tensor, tuple[int, ...]], Tensor]
    concat: Callable[[list[Tensor], int], Tensor]
    # These two keep the axis.
    mean: Callable[[Tensor, int], Tensor]
    largest: Callable[[Tensor, int], Tensor]
    relu: Callable[[Tensor], Tensor]
    clip: Callable[[Tensor, float, float], Tensor]
    gelu: Callable[[Tensor], Tensor]
    sigmoid: Callable[[Tensor], Tensor]
    softmax: Callable[[Tensor], Tensor]  # Over the last axis.
    # The product with a fixed matrix, in full precision.
    project: Callable[[Tensor, Floats], Tensor]
    # These take a weight and a bias, laid out as in PyTorch.
    linear: Callable[[Tensor, Tensor, Tensor | None], Tensor]
    layer_norm: Callable[[Tensor, Tensor, Tensor], Tensor]
    # Of queries, keys and values shaped (batch, tokens, heads, width), and shaped likewise.
    attention: Callable[[Tensor, Tensor, Tensor], Tensor]


class Encoder:
    """A network adds its own layers to `weights`, and calls them through `dense`."""

    def __init__(self, weights: Mapping[str, Tensor], operations: Operations) -> None:
        self.weights, self.do = weights, operations

    def levels(self, frames: Tensor, range_db: float) -> tuple[Tensor, Tensor]:
        """Each band's dB over a floor, and that floor, which lies so far under the window's peak.

        So gain changes nothing but the floor.
        """
        heard_db = frames[:, :, :BANDS_HEARD] * _DB_PER_NAT
        floor_db = self.do.largest(self.do.largest(heard_db, 2), 1) - range_db
        return self.do.relu(heard_db - floor_db), floor_db

    def embedded(self, over_floor_db: Tensor, range_db: float) -> Tensor:
        """The tokens that enter the first layer."""
        do, units = self.do, over_floor_db / UNIT_DB + quietest_input(range_db)
        # As dense layers, the convolutions get the fastest quantized kernel.
        steps = do.gelu(self.dense(self.with_neighbours(units), "conv1"))
        _, frames, width = steps.shape
        pairs = do.reshape(steps, (-1, frames // 2, 2 * width))
        before = self.delayed(pairs[:, :, width:])
        steps = do.gelu(self.dense(do.concat([before, pairs], 2), "conv2"))
        return self.pooled(steps, frames // TOKEN_FRAMES) + self.weights["positions"]

    def layers(self, tokens: Tensor) -> list[Tensor]:
        """The tokens after each layer."""
        outputs = []
        for index in range(sum(name.endswith("fc1.bias") for name in self.weights)):
            tokens = self._transformed(tokens, f"layers.{index}.")
            outputs.append(tokens)
        return outputs

    def dense(self, rows: Tensor, name: str) -> Tensor:
        weight, bias = self.weights[f"{name}.weight"], self.weights.get(f"{name}.bias")
        return self.do.linear(rows, weight, bias)

    def normalised(self, rows: Tensor, name: str) -> Tensor:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.do.layer_norm(rows, weight, bias)

    def pooled(self, rows: Tensor, tokens: int) -> Tensor:
        """The mean of the rows of each token."""
        _, count, width = rows.shape
        groups = self.do.reshape(rows, (-1, tokens, count // tokens, width))
        return self.do.reshape(self.do.mean(groups, 2), (-1, tokens, width))

    def delayed(self, rows: Tensor) -> Tensor:
        return self.do.concat([rows[:, :1], rows[:, :-1]], 1)

    def with_neighbours(self, rows: Tensor) -> Tensor:
        after = self.do.concat([rows[:, 1:], rows[:, -1:]], 1)
        return self.do.concat([self.delayed(rows), rows, after], 2)

    def _transformed(self, tokens: Tensor, layer: str) -> Tensor:
        do, (_, count, width) = self.do, tokens.shape
        normal = self.normalised(tokens, layer + "self_attn_layer_norm")
        heads = (-1, count, width // _ATTENTION_WIDTH, _ATTENTION_WIDTH)
        query, key, value = (
            do.reshape(self.dense(normal, f"{layer}self_attn.{part}_proj"), heads) for part in "qkv"
        )
        mixed = do.reshape(do.attention(query, key, value), (-1, count, width))
        tokens = tokens + self.dense(mixed, layer + "self_attn.out_proj")
        normal = self.normalised(tokens, layer + "final_layer_norm")
        return tokens + self.dense(do.gelu(self.dense(normal, layer + "fc1")), layer + "fc2")
