"""Two small networks in the x-vector style: convolutions in time, then their statistics.

One hears a voice's harmonics, and the other only its envelope. Trained apart on few speakers they
make different mistakes, so together they do better than either.
"""

from collections.abc import Sequence

import keras
import numpy as np
from keras import KerasTensor, layers, ops

from voxgauge.speaker.encoder import CHUNK_FRAMES, FRONT_END

WIDTH = 128
# In nats of power, under the chunk's mean.
_FLOOR, _TYPICAL = -12.0, -3.0
_WIDER_BANDS = np.maximum(
    1 - abs(np.arange(FRONT_END.bands)[:, None] - np.linspace(1, FRONT_END.bands - 2, 40)) / 2.4, 0
).astype(np.float32)


def build(*, harmonics: bool) -> keras.Model:
    """From a chunk's log-mel frames, at any gain, to a vector."""
    frames = keras.Input((CHUNK_FRAMES, FRONT_END.bands))
    channels, reach = (224, 2) if harmonics else (176, 3)
    movement, colour = _split(frames, harmonics)
    steady = layers.Dense(channels, use_bias=False)(colour)
    hidden = _activated(layers.Conv1D(channels, reach)(movement) + steady)
    hidden = _activated(layers.Conv1D(channels, 3, strides=2)(hidden))
    hidden = _activated(layers.Dense(channels)(hidden))
    hidden = _activated(layers.Dense(2 * channels)(hidden))
    mean = ops.mean(hidden, axis=1)
    deviation = ops.sqrt(ops.maximum(ops.mean(hidden * hidden, axis=1) - mean * mean, 1e-4))
    pooled = layers.Dropout(0.15)(ops.concatenate([mean, deviation], axis=1))
    vector = layers.BatchNormalization(momentum=0.95)(layers.Dense(WIDTH)(pooled))
    return keras.Model(frames, vector)


def joined(models: Sequence[keras.Model], frames: KerasTensor) -> KerasTensor:
    """Their vectors side by side, each of length one."""
    return ops.concatenate([ops.normalize(each(frames, training=False)) for each in models], axis=1)


def _split(frames: KerasTensor, harmonics: bool) -> tuple[KerasTensor, KerasTensor]:
    """The frames less their mean spectrum, which no microphone changes, and that mean."""
    power = ops.exp(frames - ops.max(frames, axis=(1, 2), keepdims=True))
    if not harmonics:
        # Powers span more than int8 holds, and the converter leaves small matrices in float.
        parts = np.split(_WIDER_BANDS, 4, axis=1)
        power = ops.concatenate([ops.matmul(power, part) for part in parts], axis=2)
    power = power / ops.mean(power, axis=(1, 2), keepdims=True)
    levels = ops.log(power + ops.exp(_FLOOR))
    # Quiet frames are mostly the room, so they count for less.
    weights = ops.power(ops.mean(power, axis=2, keepdims=True), 0.3)
    mean = ops.sum(levels * weights, axis=1, keepdims=True) / ops.sum(weights, 1, keepdims=True)
    return (levels - mean) / 2, (mean - _TYPICAL) / 3


def _activated(hidden: KerasTensor) -> KerasTensor:
    return layers.BatchNormalization(momentum=0.95)(ops.relu(hidden))
