"""An encoder that hears the signal whatever its level, and a head that knows the listener.

PyTorch trains it, being several times faster on a CPU, and TensorFlow converts it. So it is
written once, over the few `Operations` that each provides.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from voxgauge.features import SAMPLE_RATE, STEP_SAMPLES, Floats
from voxgauge.features.filters import mel_filters
from voxgauge.hearing.level import NETWORK_FULL_SCALE_DB_SPL
from voxgauge.hearing.loss import FREQUENCIES_HZ
from voxgauge_train.whisper import FRONT_END

WINDOW_FRAMES = 288
# An `Ear` first rates a full window, so the window must be a whole number of hops.
HOP_FRAMES = WINDOW_FRAMES // 3
# A token is 40 ms, twice as long as Whisper's, which halves the cost.
TOKEN_FRAMES = 4
TOKENS = WINDOW_FRAMES // TOKEN_FRAMES
# Up to 6.9 kHz. Above it, resamplers differ more than hearing aids do.
BANDS_HEARD = 76
LEVEL_BANDS = BANDS_HEARD // 4
# HASPI follows so many cepstral coefficients, which describe the shape of the spectrum.
SHAPES = 5

_STEPS = WINDOW_FRAMES * FRONT_END.hop_samples // STEP_SAMPLES
_ATTENTION_WIDTH = 64
_DB_PER_NAT = 10 / np.log(10)
# Whisper's input has a unit of 40 dB and a range of 80 dB, and ordinary speech peaks near 1.2.
_UNIT_DB, _RANGE_DB = 40.0, 80.0
QUIETEST_INPUT = 1.2 - _RANGE_DB / _UNIT_DB

Tensor = Any


@dataclass(frozen=True, kw_only=True)
class Operations:
    reshape: Callable[[Tensor, tuple[int, ...]], Tensor]
    concat: Callable[[list[Tensor], int], Tensor]
    # These two keep the axis.
    mean: Callable[[Tensor, int], Tensor]
    largest: Callable[[Tensor, int], Tensor]
    relu: Callable[[Tensor], Tensor]
    gelu: Callable[[Tensor], Tensor]
    sigmoid: Callable[[Tensor], Tensor]
    # The product with a fixed matrix, in full precision.
    project: Callable[[Tensor, Floats], Tensor]
    # These take a weight and a bias, laid out as in PyTorch.
    linear: Callable[[Tensor, Tensor, Tensor | None], Tensor]
    layer_norm: Callable[[Tensor, Tensor, Tensor], Tensor]
    # Of queries, keys and values shaped (batch, tokens, heads, width), and shaped likewise.
    attention: Callable[[Tensor, Tensor, Tensor], Tensor]


@dataclass(frozen=True)
class Sound:
    """What is known of a window before any listener is. Each is (batch, TOKENS, values)."""

    tokens: Tensor
    speech: Tensor  # The logit that the target is speaking.
    fidelity: Tensor  # An estimate of the map in `fidelity.py`.
    levels_db_spl: Tensor  # In LEVEL_BANDS.


class Network:
    def __init__(self, weights: Mapping[str, Tensor], operations: Operations) -> None:
        self.weights, self._do = weights, operations

    def rate(self, frames: Tensor, audiogram: Tensor) -> dict[str, Tensor]:
        """The outputs that an `Ear` reads."""
        do, sound = self._do, self.hear(frames)
        speech = do.reshape(do.sigmoid(sound.speech), (-1, TOKENS))
        return {
            "score": do.sigmoid(self.dense(self.judge(sound, audiogram, 0.0), "score")),
            "speech": do.project(speech, _TO_STEPS),
        }

    def hear(self, frames: Tensor) -> Sound:
        do, heard_db = self._do, frames[:, :, :BANDS_HEARD] * _DB_PER_NAT
        floor_db = do.largest(do.largest(heard_db, 2), 1) - _RANGE_DB
        over_floor_db = do.relu(heard_db - floor_db)
        units = over_floor_db / _UNIT_DB + QUIETEST_INPUT
        steps = do.gelu(self.dense(self._with_neighbours(units), "conv1"))
        pairs = do.reshape(steps, (-1, WINDOW_FRAMES // 2, 2 * steps.shape[2]))
        before = self._delayed(pairs[:, :, steps.shape[2] :])
        steps = do.gelu(self.dense(do.concat([before, pairs], 2), "conv2"))
        # Against each band's own mean, a hearing aid's frequency response disappears.
        contrast = do.reshape(units - do.mean(units, 1), (-1, TOKENS, TOKEN_FRAMES * BANDS_HEARD))
        tokens = self._pooled(steps) + self.dense(contrast, "contrast") + self.weights["positions"]
        for index in range(sum(name.endswith("fc1.bias") for name in self.weights)):
            tokens = self._transformed(tokens, f"layers.{index}.")
        tokens = self._normalised(tokens, "norm") - self.weights["usual"]
        levels_db = do.project(self._pooled(over_floor_db), _TO_LEVELS) + floor_db
        return Sound(
            tokens=tokens,
            speech=self.dense(tokens, "speech"),
            fidelity=self.dense(tokens, "fidelity"),
            levels_db_spl=levels_db + NETWORK_FULL_SCALE_DB_SPL,
        )

    def judge(self, sound: Sound, audiogram: Tensor, gain_db: Tensor) -> Tensor:
        """What the layers `score` and `correlations` read, for a listener who hears it louder."""
        do = self._do
        losses_db = do.relu(audiogram)
        thresholds_db = do.reshape(do.project(losses_db, _TO_THRESHOLDS), (-1, 1, LEVEL_BANDS))
        levels_db = sound.levels_db_spl + gain_db
        above_db = levels_db - thresholds_db
        shapes = do.project(do.relu(above_db), _TO_SHAPES)
        slow, fast = shapes - do.mean(shapes, 1), shapes - self._delayed(self._delayed(shapes))
        slow, fast = slow * slow, fast * fast
        audibility = [
            sound.fidelity * 3,
            do.sigmoid(above_db / 8 - 1.5) * 2 - 1,
            do.relu(above_db + 10) / 30 - 1.3,
            do.relu(levels_db) / 30 - 1.5,
            *(energy / (energy + 100) * 3 - 1 for energy in (slow, fast)),
        ]
        heard = do.gelu(
            self.dense(sound.tokens, "signal") + self.dense(do.concat(audibility, 2), "audibility")
        )
        heard = heard + do.gelu(self.dense(heard, "heard"))
        # In a correlation, the moments count most in which the spectrum changes most.
        speaking = do.sigmoid(sound.speech) + 0.02
        weights = [speaking, speaking * (do.mean(fast, 2) / 100 + 0.1)]
        means = [do.mean(heard * each, 1) / do.mean(each, 1) for each in weights]
        pooled = do.reshape(do.concat(means, 2), (-1, 2 * heard.shape[2]))
        judged = do.gelu(self.dense(do.concat([pooled, losses_db / 30 - 1], 1), "pooled"))
        return judged + do.gelu(self.dense(judged, "judged"))

    def dense(self, rows: Tensor, name: str) -> Tensor:
        return self._do.linear(
            rows, self.weights[f"{name}.weight"], self.weights.get(f"{name}.bias")
        )

    def _transformed(self, tokens: Tensor, layer: str) -> Tensor:
        do, width = self._do, tokens.shape[2]
        normal = self._normalised(tokens, layer + "self_attn_layer_norm")
        heads = (-1, TOKENS, width // _ATTENTION_WIDTH, _ATTENTION_WIDTH)
        query, key, value = (
            do.reshape(self.dense(normal, f"{layer}self_attn.{part}_proj"), heads) for part in "qkv"
        )
        mixed = do.reshape(do.attention(query, key, value), (-1, TOKENS, width))
        tokens = tokens + self.dense(mixed, layer + "self_attn.out_proj")
        normal = self._normalised(tokens, layer + "final_layer_norm")
        return tokens + self.dense(do.gelu(self.dense(normal, layer + "fc1")), layer + "fc2")

    def _normalised(self, rows: Tensor, name: str) -> Tensor:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self._do.layer_norm(rows, weight, bias)

    def _pooled(self, rows: Tensor) -> Tensor:
        """The mean of the rows of each token."""
        groups = self._do.reshape(rows, (-1, TOKENS, rows.shape[1] // TOKENS, rows.shape[2]))
        return self._do.reshape(self._do.mean(groups, 2), (-1, TOKENS, rows.shape[2]))

    def _delayed(self, rows: Tensor) -> Tensor:
        return self._do.concat([rows[:, :1], rows[:, :-1]], 1)

    def _with_neighbours(self, rows: Tensor) -> Tensor:
        """This makes a convolution a dense layer, which has the fastest quantized kernel."""
        after = self._do.concat([rows[:, 1:], rows[:, -1:]], 1)
        return self._do.concat([self._delayed(rows), rows, after], 2)


def _projections() -> list[Floats]:
    levels = np.repeat(np.eye(LEVEL_BANDS), BANDS_HEARD // LEVEL_BANDS, axis=0)
    hz = np.fft.rfftfreq(FRONT_END.fft_samples, 1 / SAMPLE_RATE)
    filters = mel_filters(FRONT_END)[:, :BANDS_HEARD] @ levels
    places = np.log(hz @ filters / filters.sum(axis=0))
    thresholds = [np.interp(places, np.log(FREQUENCIES_HZ), row) for row in np.eye(6)]
    cosines = np.cos(np.outer(range(LEVEL_BANDS), range(1, SHAPES + 1)) * np.pi / (LEVEL_BANDS - 1))
    # How much of each of the runtime's steps each token covers.
    steps = np.repeat(np.eye(TOKENS), _STEPS, axis=1).reshape(TOKENS, _STEPS, TOKENS).mean(axis=2)
    shapes = cosines / np.linalg.norm(cosines, axis=0)
    return [
        np.array(each, np.float32) for each in (levels / levels.sum(0), thresholds, shapes, steps)
    ]


_TO_LEVELS, _TO_THRESHOLDS, _TO_SHAPES, _TO_STEPS = _projections()
