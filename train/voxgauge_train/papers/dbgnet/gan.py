"""A conditional GAN that makes descriptors for the smaller classes."""

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from voxgauge.features import Floats
from voxgauge_train.papers.dbgnet.selection import scaling

_LATENT, _UNITS, _BATCH = 64, 128, 64
# Noise on what the discriminator sees stops it from winning on a small corpus.
_BLUR = 0.5


def synthesise(
    rows: Floats, classes: NDArray[np.intp], wanted: NDArray[np.intp], *, steps: int, seed: int
) -> Floats:
    """A made-up row for each class number in `wanted`, like the `rows` of that class."""
    keras.utils.set_random_seed(seed)
    rng, width = np.random.default_rng(seed), rows.shape[1]
    codes = np.eye(classes.max() + 1, dtype=np.float32)
    mean, deviation = scaling(rows)
    standard = (rows - mean) / deviation
    generator, discriminator = _network(_LATENT + len(codes), width), _network(width, len(codes))
    networks = generator, discriminator
    optimizers = [keras.optimizers.Adam(5e-4, beta_1=0.5) for _ in networks]
    for optimizer, network in zip(optimizers, networks, strict=True):
        optimizer.build(network.trainable_variables)

    @tf.function(autograph=False)
    def contest(real: tf.Tensor, code: tf.Tensor, latent: tf.Tensor, blur: tf.Tensor) -> None:
        with tf.GradientTape(persistent=True) as tape:
            fake = generator(tf.concat([latent, code], axis=1))
            on_real, on_fake = (
                tf.reduce_sum(discriminator(each + blur) * code, axis=1) for each in (real, fake)
            )
            # Matching each class's means and the deviations guards against a collapse.
            drift = tf.matmul(code, fake - real, transpose_a=True) / _BATCH
            spread = tf.math.reduce_std(fake, axis=0) - tf.math.reduce_std(real, axis=0)
            matching = 20 * (tf.reduce_mean(drift**2) + tf.reduce_mean(spread**2))
            losses = (
                tf.reduce_mean(tf.nn.softplus(-on_fake)) + matching,
                tf.reduce_mean(tf.nn.softplus(-on_real) + tf.nn.softplus(on_fake)),
            )
        for optimizer, network, loss in zip(optimizers, networks, losses, strict=True):
            optimizer.apply(tape.gradient(loss, network.trainable_variables))

    def noise(*shape: int) -> Floats:
        return rng.standard_normal(shape, np.float32)

    odds = 1 / np.bincount(classes)[classes]
    for batch in rng.choice(len(rows), (steps, _BATCH), p=odds / odds.sum()):
        blur = _BLUR * noise(_BATCH, width)
        contest(standard[batch], codes[classes[batch]], noise(_BATCH, _LATENT), blur)
    made = generator(np.hstack([noise(len(wanted), _LATENT), codes[wanted]])).numpy()
    return np.asarray(made * deviation + mean, np.float32)


def _network(inputs: int, outputs: int) -> keras.Model:
    hidden = [keras.layers.Dense(_UNITS, "leaky_relu") for _ in range(2)]
    return keras.Sequential([keras.Input((inputs,)), *hidden, keras.layers.Dense(outputs)])
