"""The trained part of `clarity`: from the encoder's tokens to a score, or a reason to give none."""

from dataclasses import dataclass

import keras
import numpy as np
import tensorflow as tf
from keras import layers, ops

REASONS = ("no_speech", "too_noisy", "clipped")
# The encoder's last layer: the nearest to recognising words, and the least moved by the room.
SCORED_VALUES = 384
_WIDTH = 48


@dataclass(frozen=True)
class Head:
    """The score is linear. A hidden layer did no better on real speakers."""

    listener: keras.Model
    weights: np.ndarray  # (SCORED_VALUES,)
    bias: float

    def __call__(self, tokens: tf.Tensor) -> dict[str, tf.Tensor]:
        """The score from 0 to 1, and the probability of each reason."""
        heard = self.listener(tokens, training=False)
        score = heard["spoken_mean"] @ self.weights[:, None].astype(np.float32) + self.bias
        reasons = tf.split(tf.sigmoid(heard["reasons"]), len(REASONS), axis=1)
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
        "speaking": speaking[..., 0],
        "reasons": layers.Dense(len(REASONS))(layers.Dense(_WIDTH, activation="gelu")(summary)),
        # Pauses, and the noise in them, do not enter the score.
        "spoken_mean": ops.sum(encoded[..., -SCORED_VALUES:] * shares, axis=1),
    }
    return keras.Model(encoded, outputs)
