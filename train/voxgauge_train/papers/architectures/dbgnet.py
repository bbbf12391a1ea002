"""The DBGNet of Kure and Dhonde (2026), and its exported form."""

from collections.abc import Callable
from functools import partial

import keras
import numpy as np
import tensorflow as tf

from voxgauge.descriptors import NAMES
from voxgauge.features import Floats, FrontEnd
from voxgauge_train.papers.architectures.step import Step

CONTEXT = "descriptors"
CONTEXT_FRAMES = 64
HOP_FRAMES = 32
_FILTERS = (64, 128, 256)
_UNITS = 50
_FURTHEST_DEVIATIONS = 4.0
_MOST_STEPS_IN_A_TURN = 14

_State = tuple[tf.Tensor, tf.Tensor, tf.Tensor]
_Scan = Callable[..., tf.Tensor]


def build(front_end: FrontEnd, classes: int, *, selected: int = 350) -> keras.Model:
    """Takes (batch, 1, 517), and reads the selected descriptors as a sequence of one channel."""
    descriptors = keras.Input((1, len(NAMES)))
    convolved = both_ways = gated = _Selection(selected, name="selection")(descriptors)
    for index, filters in enumerate(_FILTERS):
        convolution = keras.layers.Conv1D(filters, 3, padding="same", activation="relu")
        norm = keras.layers.BatchNormalization(momentum=0.8)
        convolved = keras.Sequential([convolution, norm], name=f"conv{index}")(convolved)
    for index in range(2):
        lstm = keras.layers.LSTM(_UNITS, return_sequences=True)
        both_ways = keras.layers.Bidirectional(lstm, name=f"lstm{index}")(both_ways)
        gated = keras.layers.GRU(_UNITS, return_sequences=True, name=f"gru{index}")(gated)
    joined = keras.layers.Flatten()(keras.layers.Concatenate()([convolved, both_ways, gated]))
    hidden = keras.layers.Dropout(0.5)(keras.layers.Dense(_UNITS, "relu", name="hidden")(joined))
    answer = keras.layers.Dense(classes, "softmax", dtype="float32", name="classes")(hidden)
    return keras.Model(descriptors, answer, name="dbgnet")


def final_weights(model: keras.Model) -> list[Floats]:
    return list(model.get_weights())


def streaming_step(model: keras.Model, front_end: FrontEnd) -> Step:
    """Keras's six loops as two, since a turn of a loop costs more than the sums inside it."""
    recurrent = [
        [model.get_layer(f"{kind}{index}").get_weights() for kind in ("lstm", "gru")]
        for index in range(2)
    ]

    def function(scan: _Scan, frames: tf.Tensor) -> dict[str, tf.Tensor]:
        convolved = sequence = model.get_layer("selection")(frames)
        for index in range(len(_FILTERS)):
            convolved = model.get_layer(f"conv{index}")(convolved)
        both_ways = gated = tf.reshape(sequence, (-1, 1))
        for lstm, gru in recurrent:
            both_ways, gated = _recurrences(scan, both_ways, gated, lstm, gru)
        joined = tf.reshape(
            tf.concat([tf.squeeze(convolved, 0), both_ways, gated], axis=1), (1, -1)
        )
        hidden = model.get_layer("hidden")(joined)
        # The known-answer test needs more than probabilities, which its probe drives to 0 and 1.
        shape = hidden / (tf.reduce_max(hidden, axis=1, keepdims=True) + 1)
        return {"probabilities": model.get_layer("classes")(hidden), "hidden": shape}

    return Step(
        partial(function, _looped),
        {"frames": (1, 1, len(NAMES))},
        float_ops=(),
        gpu_function=partial(function, _unrolled),
    )


class _Selection(keras.layers.Layer):
    """Picks and standardises descriptors. Its weights are set before training, and stay."""

    def __init__(self, count: int, name: str) -> None:
        super().__init__(name=name, dtype="float32")
        self.places, self.mean, self.deviation = (
            self.add_weight((count,), start, trainable=False)
            for start in ("zeros", "zeros", "ones")
        )
        self.places.assign(np.arange(count))

    def call(self, descriptors: tf.Tensor) -> tf.Tensor:
        picked = tf.gather(tf.squeeze(descriptors, 1), tf.cast(self.places, tf.int32), axis=1)
        standard = (picked - self.mean) / self.deviation
        clipped = tf.clip_by_value(standard, -_FURTHEST_DEVIATIONS, _FURTHEST_DEVIATIONS)
        return tf.expand_dims(clipped, -1)


def _recurrences(
    scan: _Scan, both_ways: tf.Tensor, gated: tf.Tensor, lstm: list[Floats], gru: list[Floats]
) -> tuple[tf.Tensor, tf.Tensor]:
    """One layer of the BiLSTM and of the GRU, on sequences shaped (length, channels)."""
    zeros = np.zeros((_UNITS, 4 * _UNITS), np.float32)

    def paired(forward: tf.Tensor, backward: tf.Tensor) -> tf.Tensor:
        """Both directions become one LSTM of twice the width."""
        gates = [tf.reshape(each, (-1, 4, _UNITS)) for each in (forward, backward)]
        return tf.reshape(tf.concat(gates, axis=2), (-1, 8 * _UNITS))

    lstm_drives = paired(both_ways @ lstm[0] + lstm[2], _reversed(both_ways @ lstm[3] + lstm[5]))
    gru_drives = gated @ gru[0] + gru[2][0]
    recurrent = tf.concat([paired(lstm[1], zeros), paired(zeros, lstm[4])], axis=0)

    def advance(state: _State, lstm_drive: tf.Tensor, gru_drive: tf.Tensor) -> _State:
        hidden, memory, cell = state
        admit, keep, candidate, emit = tf.split(lstm_drive + hidden @ recurrent, 4, axis=1)
        cell = tf.sigmoid(keep) * cell + tf.sigmoid(admit) * tf.tanh(candidate)
        outer = tf.split(gru_drive, 3, axis=1)
        inner = tf.split(memory @ gru[1] + gru[2][1], 3, axis=1)
        fresh = tf.tanh(outer[2] + tf.sigmoid(outer[1] + inner[1]) * inner[2])
        memory = fresh + tf.sigmoid(outer[0] + inner[0]) * (memory - fresh)
        return tf.sigmoid(emit) * tf.tanh(cell), memory, cell

    forward, backward, gated = tf.split(scan(advance, lstm_drives, gru_drives), 3, axis=1)
    return tf.concat([forward, _reversed(backward)], axis=1), gated


def _reversed(matrix: tf.Tensor) -> tf.Tensor:
    """The GPU accelerator has no backward slice."""
    return tf.gather(matrix, np.arange(matrix.shape[0], dtype=np.int32)[::-1])


def _unrolled(advance: Callable[..., _State], *drives: tf.Tensor) -> tf.Tensor:
    """As `_looped`, for the GPU, which has no loops. On the CPU it would take twice the memory."""
    state, outputs = _first_state(), []
    for index in range(drives[0].shape[0]):
        state = advance(state, *(each[index : index + 1] for each in drives))
        outputs.append(tf.concat(state[:2], axis=1))
    return tf.concat(outputs, axis=0)


def _first_state() -> _State:
    return tf.zeros((1, 2 * _UNITS)), tf.zeros((1, _UNITS)), tf.zeros((1, 2 * _UNITS))


def _looped(advance: Callable[..., _State], *drives: tf.Tensor) -> tf.Tensor:
    """The first two parts of the state after each row of the drives."""
    length = drives[0].shape[0]
    # Every turn copies all that the loop has written, so it should take several steps.
    steps = max(count for count in range(1, _MOST_STEPS_IN_A_TURN + 1) if length % count == 0)
    turns = length // steps
    blocks = [tf.reshape(each, (turns, steps, -1)) for each in drives]

    def body(turn: tf.Tensor, state: _State, written: tf.TensorArray) -> tuple[object, ...]:
        outputs: list[tf.Tensor] = []
        for row in zip(*(tf.split(tf.gather(each, turn), steps) for each in blocks), strict=True):
            state = advance(state, *row)
            outputs += state[:2]
        return turn + 1, state, written.write(turn, tf.concat(outputs, axis=1))

    state = _first_state()
    written = tf.TensorArray(tf.float32, turns, element_shape=(1, steps * 3 * _UNITS))
    *_, written = tf.while_loop(lambda turn, *_: turn < turns, body, (0, state, written))
    return tf.reshape(written.stack(), (length, -1))
