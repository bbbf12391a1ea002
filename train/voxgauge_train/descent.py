"""The scaffold of the small Keras networks: AdamW, with a warm-up and a cosine fall."""

from collections.abc import Callable, Sequence

import keras
import tensorflow as tf

_LEARNING_RATE = 4e-3


def descent(
    loss_of: Callable[..., tuple[tf.Tensor, tf.Tensor]],
    weights: Sequence[keras.Variable],
    *,
    warm_up_steps: int,
    falling_steps: int,
    weight_decay: float,
) -> Callable[..., tf.Tensor]:
    """One step of training. `loss_of(*batch)` gives the loss, and what the step returns."""
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, falling_steps, warmup_target=_LEARNING_RATE, warmup_steps=warm_up_steps
    )
    optimizer = keras.optimizers.AdamW(rate, weight_decay=weight_decay)
    optimizer.build(weights)

    def step(*batch: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss, result = loss_of(*batch)
        optimizer.apply(tape.gradient(loss, weights), weights)
        return result

    return tf.function(step)
