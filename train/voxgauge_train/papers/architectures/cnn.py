"""The lightweight CNN of Mohammed and Al-Shakarchy (2026), and its streaming step."""

from collections.abc import Sequence

import keras
import numpy as np
import tensorflow as tf

from voxgauge.features import Floats, FrontEnd
from voxgauge_train.papers.architectures.step import STEP_FRAMES, Step, answers
from voxgauge_train.papers.scaling import feature_scale

CONTEXT = "window"
CONTEXT_FRAMES = 128
HOP_FRAMES = STEP_FRAMES
_ROWS = 128
_CONVOLUTIONS = ("conv0", "conv1", "conv2")
_FILTERS = (32, 64, 128, 256)  # The paper has the first three.
_WINDOW_COLUMNS = 14  # What three convolutions and pools leave of a window.
_RAMP = np.linspace(-1, 1, _ROWS, dtype=np.float32)


def build(
    front_end: FrontEnd, classes: int, *, batch_norm: bool = False, convolutions: int = 3
) -> keras.Model:
    """Takes (batch, frames, width). The global average allows crops shorter than the window.

    `batch_norm` only helps training: `final_weights` folds it away.
    """

    def normalisation(name: str) -> list[keras.Layer]:
        # With no learnt scale its gain is positive, so it can be moved ahead of the maximum.
        layer = keras.layers.BatchNormalization(momentum=0.95, scale=False, name=f"{name}_norm")
        return [layer] if batch_norm else []

    layers = [keras.Input((None, front_end.width)), Channels(stretch(front_end))]
    for index, filters in enumerate(_FILTERS[:convolutions]):
        name = f"conv{index}"
        # Pooling first gives the same values as ReLU first, with a quarter of the work.
        layers += [
            keras.layers.Conv2D(filters, 3, kernel_initializer="he_uniform", name=name),
            keras.layers.MaxPooling2D(),
            *normalisation(name),
            keras.layers.ReLU(),
        ]
    layers += [
        keras.layers.GlobalAveragePooling2D(dtype="float32"),
        keras.layers.Dense(
            128, kernel_regularizer=keras.regularizers.L2(1e-4), dtype="float32", name="hidden"
        ),
        *normalisation("hidden"),
        keras.layers.ReLU(),
        keras.layers.Dropout(0.5),
        keras.layers.Dense(classes, "softmax", dtype="float32", name="classes"),
    ]
    return keras.Sequential(layers, name="cnn")


def final_weights(model: keras.Model) -> list[Floats]:
    """The weights with which a model without `batch_norm` computes what this one does."""
    layers, weights = {layer.name: layer for layer in model.layers}, []
    for name in [name for name, layer in layers.items() if hasattr(layer, "kernel")]:
        kernel, bias = layers[name].get_weights()
        if norm := layers.get(f"{name}_norm"):
            shift, mean, variance = norm.get_weights()
            gain = 1 / np.sqrt(variance + norm.epsilon)
            kernel, bias = kernel * gain, (bias - mean) * gain + shift
        weights += [kernel, bias]
    return weights


def streaming_step(
    model: keras.Model, front_end: FrontEnd, exercise: Sequence[Floats] = ()
) -> Step:
    """Convolves only the new frames, with the rows that each convolution still needs as state."""
    convolutions = [model.get_layer(name).get_weights() for name in _CONVOLUTIONS]
    hidden, classes = (model.get_layer(name).get_weights() for name in ("hidden", "classes"))
    stretching = stretch(front_end)
    ramp = np.broadcast_to(_RAMP[:, None], (1, STEP_FRAMES + 2, _ROWS, 1))

    def block(rows: tf.Tensor, kernel: Floats, bias: Floats) -> tf.Tensor:
        convolved = tf.nn.relu(tf.nn.conv2d(rows, kernel, 1, "VALID") + bias)
        return tf.nn.max_pool2d(convolved, 2, 2, "VALID")

    def function(
        frames: tf.Tensor, recent: tf.Tensor, rows1: tf.Tensor, rows2: tf.Tensor, columns: tf.Tensor
    ) -> dict[str, tf.Tensor]:
        recent = tf.concat([recent, frames], axis=1)
        image = recent if stretching is None else tf.matmul(recent, stretching)
        image = tf.reshape(image, (1, -1, _ROWS, 1))
        image = tf.concat([image[:, 1:], image[:, 1:] - image[:, :-1], ramp], axis=3)
        rows1 = tf.concat([rows1, block(image, *convolutions[0])], axis=1)
        rows2 = tf.concat([rows2, block(rows1, *convolutions[1])], axis=1)
        new_columns = tf.reduce_mean(block(rows2, *convolutions[2]), axis=2, keepdims=True)
        columns = tf.concat([columns, new_columns], axis=1)
        pooled = tf.reduce_mean(columns, axis=(1, 2))
        return {
            **answers(tf.nn.relu(pooled @ hidden[0] + hidden[1]), classes, exercise),
            "next_recent": recent[:, STEP_FRAMES:],
            "next_rows1": rows1[:, STEP_FRAMES // 2 :],
            "next_rows2": rows2[:, STEP_FRAMES // 4 :],
            "next_columns": columns[:, STEP_FRAMES // 8 :],
        }

    inputs = {
        "frames": (1, STEP_FRAMES, front_end.width),
        "recent": (1, 3, front_end.width),
        "rows1": (1, 2, 63, _FILTERS[0]),
        "rows2": (1, 2, 30, _FILTERS[1]),
        "columns": (1, _WINDOW_COLUMNS - STEP_FRAMES // 8, 1, _FILTERS[2]),
    }
    return Step(function, inputs, float_ops=("SOFTMAX", "LOGISTIC"))


class Channels(keras.layers.Layer):
    """The features, their change since the previous frame, and each row's position.

    Without the position, the global average cannot tell a low resonance from a high one.
    """

    def __init__(self, stretch: Floats | None) -> None:
        super().__init__(dtype="float32")
        self._stretch = stretch

    def call(self, frames: tf.Tensor) -> tf.Tensor:
        if self._stretch is not None:
            frames = tf.matmul(frames, self._stretch)
        # The pools leave two frames of a window unused. Make those the oldest, not the newest.
        current, previous = frames[:, 2:], frames[:, 1:-1]
        return tf.stack([current, current - previous, tf.zeros_like(current) + _RAMP], axis=-1)


def stretch(front_end: FrontEnd) -> Floats | None:
    """The matrix that interpolates a frame to 128 rows, unless it is 128 bands already."""
    if front_end.cepstra is None and front_end.width == _ROWS:
        return None
    sources = np.arange(front_end.width)
    weights = 1 - np.abs(sources[:, None] - np.linspace(0, sources[-1], _ROWS))
    return (weights.clip(min=0) * feature_scale(front_end)[:, None]).astype(np.float32)
