"""The training loop. A run that is stopped and resumed ends with the same weights."""

import math
import time
from collections.abc import Iterator, Sequence
from itertools import islice

import keras
import numpy as np
import tensorflow as tf
from tqdm import tqdm

from voxgauge.features import Floats
from voxgauge_train.errors import RunError
from voxgauge_train.papers.architectures import ARCHITECTURES, build
from voxgauge_train.papers.fitting import schedule
from voxgauge_train.papers.fitting.batches import Batcher, Example
from voxgauge_train.papers.fitting.run_folder import Epoch, RunFolder
from voxgauge_train.papers.fitting.targets import balancing_weights
from voxgauge_train.papers.recipe import Recipe

_MOST_VALIDATION_BATCHES = 32


def train(
    recipe: Recipe,
    training: Sequence[Example],
    validation: Sequence[Example],
    run: RunFolder,
    first_weights: Sequence[np.ndarray] = (),
) -> Iterator[Epoch]:
    """Yields each epoch once it is saved, going on from the last one that `run` holds.

    `first_weights` replace as many of the model's random ones, from its input onwards.
    """
    architecture = ARCHITECTURES[recipe.architecture]
    context = recipe.front_end, architecture.CONTEXT, architecture.CONTEXT_FRAMES
    cropped, whole = Batcher(*context, recipe.crop_frames), final_batcher(recipe)
    history, total = run.history(), schedule.total_steps(recipe, len(training))
    if schedule.is_finished(recipe, history, total):
        return
    learner = _Learner(recipe, np.stack([example.target for example in training]))
    for variable, value in zip(learner.model.weights, first_weights, strict=False):
        variable.assign(value)
    if history:
        learner.restore(run.variables())
    while not schedule.is_finished(recipe, history, total):
        began, first = time.perf_counter(), history[-1].steps if history else 0
        count = min(math.ceil(len(training) / recipe.batch_size), total - first)
        rng = np.random.default_rng([recipe.seed, len(history) + 1])
        batcher = cropped if first < (1 - recipe.uncropped_share) * total else whole
        batches = islice(batcher.batches(training, recipe.batch_size, rng), count)
        progress = tqdm(batches, f"epoch {len(history) + 1}", count, leave=False, disable=None)
        sums = []
        for step, batch in enumerate(progress, first):
            rate = schedule.learning_rate(recipe, history, step, total)
            sums.append(learner.learn(*batch, np.float32(rate)))
        loss, accuracy = _means(sums)
        if not math.isfinite(loss):
            raise RunError("the loss is no longer a number: lower the learning_rate")
        same_cuts = np.random.default_rng([recipe.seed, 0])
        batches = islice(
            whole.batches(validation, recipe.batch_size, same_cuts), _MOST_VALIDATION_BATCHES
        )
        checked = _means([learner.check(*b) for b in batches]) if validation else (None, None)
        history.append(
            Epoch(
                epoch=len(history) + 1,
                steps=first + count,
                learning_rate=rate,
                loss=loss,
                accuracy=accuracy,
                validation_loss=checked[0],
                validation_accuracy=checked[1],
                seconds=round(time.perf_counter() - began, 2),
            )
        )
        latest = schedule.keeps_latest(recipe, history)
        weights = architecture.final_weights(learner.model) if latest else run.weights()
        run.save_checkpoint(history, [variable.numpy() for variable in learner.variables], weights)
        yield history[-1]


def final_batcher(recipe: Recipe) -> Batcher:
    """Cuts as the trained model is to meet them: whole, unless it only saw shorter windows."""
    architecture = ARCHITECTURES[recipe.architecture]
    only_crops = architecture.CONTEXT == "window" and not recipe.uncropped_share
    crop_frames = recipe.crop_frames if only_crops else None
    return Batcher(recipe.front_end, architecture.CONTEXT, architecture.CONTEXT_FRAMES, crop_frames)


def _means(sums: Sequence[tf.Tensor]) -> tuple[float, float]:
    loss, correct, count = np.array(sums, np.float64).sum(axis=0).tolist()
    return float(loss / count), float(correct / count)


class _Learner:
    """The model and its optimiser. `learn` and `check` return sums of (loss, correct, clips)."""

    def __init__(self, recipe: Recipe, targets: Floats) -> None:
        keras.utils.set_random_seed(recipe.seed)
        keras.config.set_dtype_policy("mixed_bfloat16" if recipe.mixed_bfloat16 else "float32")
        try:
            self.model = build(recipe, training=True)
        finally:
            keras.config.set_dtype_policy("float32")
        # Clipping spares the LSTM the rare exploding gradient of a long utterance.
        self._optimizer = keras.optimizers.Adam(global_clipnorm=5.0)
        self._optimizer.build(self.model.trainable_variables)
        self.variables = [*self.model.variables, *self._optimizer.variables]
        equal = np.ones(len(recipe.labels), np.float32)
        self._class_weights = balancing_weights(targets) if recipe.class_weights else equal
        batch = [
            tf.TensorSpec(self.model.input_shape),
            tf.TensorSpec((None, len(recipe.labels))),
        ]
        # On a GPU the LSTM runs in cuDNN, which XLA cannot compile.
        xla = recipe.xla and all(layer.supports_jit for layer in self.model.layers)
        self.learn = tf.function(self._learn, [*batch, tf.TensorSpec(())], jit_compile=xla)
        self.check = tf.function(self._check, batch)

    def restore(self, values: Sequence[np.ndarray]) -> None:
        for variable, value in zip(self.variables, values, strict=True):
            variable.assign(value)

    def _learn(self, frames: tf.Tensor, targets: tf.Tensor, rate: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            sums = self._sums(self.model(frames, training=True), targets)
            loss = sums[0] / sums[2] + sum(self.model.losses)
        self._optimizer.learning_rate.assign(rate)
        self._optimizer.apply(tape.gradient(loss, self.model.trainable_variables))
        return sums

    def _check(self, frames: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        return self._sums(self.model(frames, training=False), targets)

    def _sums(self, probabilities: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        # Weighting whole clips, not classes within one, keeps a soft target's expected score.
        weights = tf.reduce_sum(targets * self._class_weights, axis=1)
        losses = keras.losses.categorical_crossentropy(targets, probabilities) * weights
        correct = tf.cast(tf.argmax(probabilities, 1) == tf.argmax(targets, 1), tf.float32)
        return tf.reduce_sum(tf.stack([losses, correct, tf.ones_like(losses)]), axis=1)
