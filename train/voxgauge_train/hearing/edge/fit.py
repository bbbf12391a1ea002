"""Trains the edge network on scored examples."""

from collections.abc import Callable, Sequence

import keras
import numpy as np
import tensorflow as tf

from voxgauge_train.hearing.edge.batches import batch
from voxgauge_train.hearing.edge.network import HearingNetwork
from voxgauge_train.hearing.examples import Example
from voxgauge_train.hearing.metrics import agreement

_BATCH = 32
_PEAK_LEARNING_RATE = 3e-3
_REPORTS = 10
# A score is one number for 2 s. What it was made from says far more, and is learnt with it.
_LOSS_WEIGHTS = {"score": 1.0, "speech": 0.3, "correlations": 8.0, "clean": 0.6}


def fit(
    training: Sequence[Example],
    validation: Sequence[Example],
    *,
    steps: int,
    seed: int,
    report: Callable[[str], None],
) -> HearingNetwork:
    keras.utils.set_random_seed(seed)
    rng, network = np.random.default_rng(seed), HearingNetwork()
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, steps, alpha=0.01, warmup_target=_PEAK_LEARNING_RATE, warmup_steps=steps // 30 + 1
    )
    optimizer = keras.optimizers.AdamW(rate, weight_decay=0.05, beta_2=0.98)
    optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])

    @tf.function
    def learn(windows: dict[str, tf.Tensor]) -> None:
        with tf.GradientTape() as tape:
            losses = _losses(_outputs(network, windows, training=True), windows)
            total = sum(weight * losses[name] for name, weight in _LOSS_WEIGHTS.items())
        weights = network.trainable_variables
        optimizer.apply(tape.gradient(total, weights), weights)

    for step in range(1, steps + 1):
        chosen = [training[index] for index in rng.integers(len(training), size=_BATCH)]
        learn(batch(chosen, rng, varied=True))
        if step % -(-steps // _REPORTS) == 0 or step == steps:
            report(f"step {step} of {steps}: single windows have {_validate(network, validation)}")
    return network


def _outputs(network: HearingNetwork, windows: dict, *, training: bool) -> dict[str, tf.Tensor]:
    inputs = (windows[name] for name in ("frames", "audiograms", "gains_db"))
    return dict(network(*inputs, training=training))


def _losses(outputs: dict[str, tf.Tensor], wanted: dict[str, tf.Tensor]) -> dict[str, tf.Tensor]:
    def crossed(name: str) -> tf.Tensor:
        return tf.nn.sigmoid_cross_entropy_with_logits(wanted[name], outputs[name])

    def squared(name: str) -> tf.Tensor:
        unknown = tf.math.is_nan(wanted[name])
        return tf.where(unknown, 0.0, outputs[name] - wanted[name]) ** 2

    return {
        "score": tf.reduce_mean(crossed("score") * wanted["weight"]),
        "speech": tf.reduce_mean(crossed("speech")),
        "correlations": tf.reduce_mean(squared("correlations") * wanted["weight"][..., None]),
        "clean": tf.reduce_mean(squared("clean")),
    }


def _validate(network: HearingNetwork, examples: Sequence[Example]) -> str:
    rng, predicted, wanted = np.random.default_rng(0), [], []
    for first in range(0, len(examples), 4 * _BATCH):
        windows = batch(examples[first : first + 4 * _BATCH], rng, varied=False)
        predicted += [tf.sigmoid(_outputs(network, windows, training=False)["score"])[:, 0]]
        wanted += [windows["score"][:, 0]]
    return str(agreement(100 * np.concatenate(predicted), 100 * np.concatenate(wanted)))
