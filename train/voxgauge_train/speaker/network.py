"""The GE2E encoder of Wan et al. (2018) as a streaming step, with a projection after it."""

from collections.abc import Mapping

import numpy as np
import tensorflow as tf

from voxgauge.features import Floats
from voxgauge.speaker.encoder import FRONT_END
from voxgauge_train.export.convert import convert

_LAYERS, _UNITS = 3, 256
# Frames come at a mean power of one, and the encoder was trained on speech at about this.
_MEAN_POWER = 0.03
_BATCH = 256

Weights = Mapping[str, Floats]


def embed(weights: Weights, chunks: Floats) -> Floats:
    """The pretrained encoder's vectors, for chunks shaped (chunks, frames, bands)."""
    vectors = []
    for start in range(0, len(chunks), _BATCH):
        batch = chunks[start : start + _BATCH]
        state = [tf.zeros((len(batch), _UNITS))] * (2 * _LAYERS)
        for frame in batch.transpose(1, 0, 2):
            state = _advance(weights, tf.constant(frame), state)
        vectors.append(_output(weights, state).numpy())
    return np.concatenate(vectors)


def to_tflite(weights: Weights, mean: Floats, projection: Floats) -> bytes:
    """One frame a step: unrolled, XNNPACK would keep a copy of the weights for each frame."""

    def step(frames: tf.Tensor, state: tf.Tensor) -> dict[str, tf.Tensor]:
        parts = _advance(weights, frames[:, 0], tf.split(state, 2 * _LAYERS, axis=1))
        embedding = tf.matmul(_output(weights, parts) - mean, projection)
        return {"embedding": embedding, "next_state": tf.concat(parts, axis=1)}

    shapes = {"frames": (1, 1, FRONT_END.width), "state": (1, 2 * _LAYERS * _UNITS)}
    return convert(step, shapes, "dynamic")


def _advance(weights: Weights, frame: tf.Tensor, state: list[tf.Tensor]) -> list[tf.Tensor]:
    """One frame through PyTorch's LSTM. The state is each layer's output and then its cell."""
    below, advanced = tf.exp(frame) * _MEAN_POWER, []
    for layer in range(_LAYERS):
        output, cell = state[2 * layer : 2 * layer + 2]
        bias = weights[f"lstm.bias_ih_l{layer}"] + weights[f"lstm.bias_hh_l{layer}"]
        gates = tf.matmul(output, weights[f"lstm.weight_hh_l{layer}"], transpose_b=True) + bias
        gates += _from_below(below, weights[f"lstm.weight_ih_l{layer}"], layer)
        admit, keep, news, show = tf.split(gates, 4, axis=1)
        cell = tf.sigmoid(keep) * cell + tf.sigmoid(admit) * tf.tanh(news)
        below = tf.sigmoid(show) * tf.tanh(cell)
        advanced += [below, cell]
    return advanced


def _from_below(below: tf.Tensor, kernel: Floats, layer: int) -> tf.Tensor:
    if layer:
        return tf.matmul(below, kernel, transpose_b=True)
    # Mel powers span more than int8 holds, and the converter leaves this form in float.
    return tf.reduce_sum(below[:, :, None] * kernel.T, axis=1)


def _output(weights: Weights, state: list[tf.Tensor]) -> tf.Tensor:
    linear = tf.matmul(state[-2], weights["linear.weight"], transpose_b=True)
    return tf.nn.relu(linear + weights["linear.bias"])
