"""The trained part of `clarity`: from the encoder's tokens to a score, or a reason to give none."""

from dataclasses import dataclass

import keras
import numpy as np
import tensorflow as tf
from keras import layers, ops
from scipy.special import logit

from voxgauge_train.clarity.probe import Probe

# The probability at which each reason declines a window. A wrong score is worse than none.
_DECLINED_FROM = {"no_speech": 0.25, "too_noisy": 0.1, "clipped": 0.5}
REASONS = tuple(_DECLINED_FROM)
# Tokens of speech in a window. A healthy word alone is slower than a healthy sentence, so each has
# its own probe, and between these amounts the two are blended.
_WORD, _SENTENCE = 12, 24
# The encoder's last layer: the nearest to recognising words, and the least moved by the room.
SCORED_VALUES = 384
_WIDTH = 48


@dataclass(frozen=True)
class Head:
    """The score is linear in the tokens. A hidden layer did no better on real speakers."""

    listener: keras.Model
    word: Probe
    sentence: Probe

    def __call__(self, tokens: tf.Tensor) -> dict[str, tf.Tensor]:
        """The score from 0 to 1, and for each reason a value that is over a half if it holds."""
        heard = self.listener(tokens, training=False)
        word, sentence = (
            heard["spoken_mean"] @ probe.weights[:, None].astype(np.float32) + probe.bias
            for probe in (self.word, self.sentence)
        )
        spoken = tf.reduce_sum(tf.sigmoid(heard["speaking"]), axis=1, keepdims=True)
        connected = tf.clip_by_value((spoken - _WORD) / (_SENTENCE - _WORD), 0, 1)
        caution = -logit(np.array([list(_DECLINED_FROM.values())], np.float32))
        reasons = tf.split(tf.sigmoid(heard["reasons"] + caution), len(REASONS), axis=1)
        score = word + connected * (sentence - word)
        return {"score": score, **dict(zip(REASONS, reasons, strict=True))}


def build_listener(tokens: int, values: int) -> keras.Model:
    """Logits of `speaking` (each token) and `reasons`, and the mean of the tokens with speech."""
    encoded = keras.Input((tokens, values))
    scene = layers.Dropout(0.1)(layers.Dense(_WIDTH, activation="gelu")(encoded))
    scene = scene + layers.Conv1D(_WIDTH, 5, padding="same", activation="gelu")(scene)
    speaking = layers.Dense(1)(scene)
    shares = ops.stop_gradient(ops.sigmoid(speaking)) + 1e-3
    shares = shares / ops.sum(shares, axis=1, keepdims=True)
    summary = ops.concatenate(
        [ops.mean(scene, axis=1), ops.max(scene, axis=1), ops.sum(scene * shares, axis=1)], axis=1
    )
    outputs = {
        "speaking": ops.reshape(speaking, (-1, tokens)),
        "reasons": layers.Dense(len(REASONS))(layers.Dense(_WIDTH, activation="gelu")(summary)),
        # Pauses, and the noise in them, do not enter the score.
        "spoken_mean": ops.sum(encoded[..., -SCORED_VALUES:] * shares, axis=1),
    }
    return keras.Model(encoded, outputs)
