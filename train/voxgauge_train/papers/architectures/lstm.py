"""The masked LSTM of Santos et al., and its streaming step."""

from collections.abc import Sequence

import keras
import numpy as np
import tensorflow as tf

from voxgauge.features import Floats, FrontEnd
from voxgauge_train.papers.architectures.step import STEP_FRAMES, Step, answers
from voxgauge_train.papers.scaling import feature_scale

CONTEXT = "utterance"
CONTEXT_FRAMES = 512
HOP_FRAMES = STEP_FRAMES
_UNITS = 128
# Only the matrix products are int8. Rounding the cell state at every frame would erase what it
# gathers slowly, and these operators are a small part of the work.
_FLOAT_OPS = ("ADD", "MUL", "LOGISTIC", "TANH", "SPLIT", "SOFTMAX")


def build(front_end: FrontEnd, classes: int) -> keras.Model:
    """Takes (batch, frames, width), and passes over frames that are all zero."""
    recurrence = keras.layers.LSTM(_UNITS, name="lstm")
    recurrence.supports_masking = True  # It obeys the mask anyway. This stops a false warning.
    layers = [
        keras.Input((None, front_end.width)),
        keras.layers.Rescaling(feature_scale(front_end).tolist()),
        keras.layers.Masking(),
        recurrence,
        keras.layers.Dense(classes, "softmax", dtype="float32", name="classes"),
    ]
    return keras.Sequential(layers, name="lstm")


def final_weights(model: keras.Model) -> list[Floats]:
    return list(model.get_weights())


def streaming_step(
    model: keras.Model, front_end: FrontEnd, exercise: Sequence[Floats] = ()
) -> Step:
    """The recurrence unrolled over one step, because accelerators do not run loops."""
    kernel, recurrent_kernel, bias = model.get_layer("lstm").get_weights()
    classes = model.get_layer("classes").get_weights()
    # At full size the converter cannot fold it into the kernel, which would undo its purpose.
    scale = np.tile(feature_scale(front_end), (1, STEP_FRAMES, 1))

    def function(frames: tf.Tensor, hidden: tf.Tensor, cell: tf.Tensor) -> dict[str, tf.Tensor]:
        # In one row, because the GPU accelerator takes rows for a batch.
        drives = tf.reshape((frames * scale) @ kernel + bias, [1, -1])
        # XNNPACK splits four ways at most.
        parts = tf.split(drives, 4, axis=1)
        for drive in [row for part in parts for row in tf.split(part, 4, axis=1)]:
            admit, keep, candidate, emit = tf.split(drive + hidden @ recurrent_kernel, 4, axis=1)
            cell = tf.sigmoid(keep) * cell + tf.sigmoid(admit) * tf.tanh(candidate)
            hidden = tf.sigmoid(emit) * tf.tanh(cell)
        return {**answers(hidden, classes, exercise), "next_hidden": hidden, "next_cell": cell}

    state = (1, _UNITS)
    inputs = {"frames": (1, STEP_FRAMES, front_end.width), "hidden": state, "cell": state}
    return Step(function, inputs, _FLOAT_OPS)
