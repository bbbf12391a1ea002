"""Fits the head of `clarity` on encoded windows."""

from collections.abc import Sequence

import keras
import numpy as np
import tensorflow as tf
from tqdm import trange

from voxgauge_train.clarity.examples import TOKEN_LIMIT, Examples
from voxgauge_train.clarity.head import Head, build_listener
from voxgauge_train.clarity.probe import fit_probe
from voxgauge_train.data.corpora import Clip

_PAIRS_IN_BATCH = 32
# Between each pair of limits a window may be scored or declined.
_FINE_SNR_DB, _HOPELESS_SNR_DB = 4.0, 0.0
_FINE_OVERDRIVE_DB, _HOPELESS_OVERDRIVE_DB = 17.0, 23.0


def fit(examples: Examples, simulated: Sequence[Clip], *, steps: int, seed: int) -> Head:
    listener = _fit_listener(examples, steps, seed)
    truth = examples.truth
    audible = truth["snr_db"][:, 1] > (_FINE_SNR_DB + _HOPELESS_SNR_DB) / 2
    whole = truth["overdrive_db"][:, 1] < (_FINE_OVERDRIVE_DB + _HOPELESS_OVERDRIVE_DB) / 2
    pairs = np.flatnonzero((truth["clip"] >= 0) & audible & whole)
    pool = tf.function(lambda tokens: listener(_decoded(tokens), training=False)["spoken_mean"])
    batches = np.split(pairs, range(_PAIRS_IN_BATCH, len(pairs), _PAIRS_IN_BATCH))
    means = np.concatenate([pool(examples.tokens[batch]) for batch in batches])
    clips = [simulated[index] for index in truth["clip"][pairs]]
    means = means.reshape(len(pairs), 2, -1)
    return Head(listener, *(fit_probe(means, truth[pairs], clips, k) for k in ("word", "sentence")))


def _fit_listener(examples: Examples, steps: int, seed: int) -> keras.Model:
    keras.utils.set_random_seed(seed)
    model, rng = build_listener(*examples.tokens.shape[2:]), np.random.default_rng(seed)
    rate = keras.optimizers.schedules.CosineDecay(0.0, steps, warmup_target=1e-3, warmup_steps=50)
    optimizer = keras.optimizers.AdamW(rate, weight_decay=0.1)
    cross_entropy = tf.nn.sigmoid_cross_entropy_with_logits

    @tf.function
    def train(tokens: tf.Tensor, truth: dict[str, tf.Tensor]) -> None:
        with tf.GradientTape() as tape:
            outputs = model(_decoded(tokens), training=True)
            speaking, reasons = (
                cross_entropy(truth[name], tf.reshape(outputs[name], truth[name].shape))
                for name in ("speaking", "reasons")
            )
            loss = tf.reduce_mean(speaking) + 3 * tf.reduce_mean(truth["decided"] * reasons)
        optimizer.apply(tape.gradient(loss, model.trainable_weights), model.trainable_weights)

    targets = _targets(examples.truth)
    for _ in trange(steps, desc="clarity", disable=None):
        pairs = rng.integers(len(examples.truth), size=_PAIRS_IN_BATCH)
        train(examples.tokens[pairs], {name: values[pairs] for name, values in targets.items()})
    return model


def _decoded(pairs: tf.Tensor) -> tf.Tensor:
    return tf.reshape(tf.cast(pairs, tf.float32), [-1, *pairs.shape[2:]]) * (TOKEN_LIMIT / 127)


def _targets(truth: np.ndarray) -> dict[str, np.ndarray]:
    """Each shaped (pairs, 2, ...)."""
    snr_db, overdrive_db = truth["snr_db"], truth["overdrive_db"]
    spoken = np.stack([truth["clip"] >= 0] * 2, axis=1)
    noisy, quiet = snr_db < _HOPELESS_SNR_DB, snr_db > _FINE_SNR_DB
    clipped, whole = overdrive_db > _HOPELESS_OVERDRIVE_DB, overdrive_db < _FINE_OVERDRIVE_DB
    targets = {
        "speaking": np.stack([truth["speaking"]] * 2, axis=1),
        "reasons": np.stack([~spoken, noisy, clipped], axis=2),
        "decided": np.stack(
            [~(spoken & noisy), spoken & (noisy | quiet), spoken & (clipped | whole)], axis=2
        ),
    }
    return {name: values.astype(np.float32) for name, values in targets.items()}
