"""A run's answers from its Keras model, which need not be one that can be exported."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from voxgauge.features import Floats
from voxgauge_train.papers.architectures import ARCHITECTURES, build
from voxgauge_train.papers.fitting.batches import Example
from voxgauge_train.papers.fitting.feature_cache import Recording
from voxgauge_train.papers.fitting.loop import final_batcher
from voxgauge_train.papers.fitting.run_folder import RunFolder

_WINDOWS_IN_A_CLIP = 4
_BATCH = 64


class Predictor:
    def __init__(self, run: RunFolder) -> None:
        self._recipe = run.setup().recipe
        model = build(self._recipe)
        model.set_weights(run.weights())
        self.parameters = sum(int(np.prod(weight.shape)) for weight in model.trainable_weights)
        self._answer = tf.function(model).get_concrete_function(tf.TensorSpec(model.input_shape))

    def __call__(self, recordings: Sequence[Recording]) -> Floats:
        """Each clip's probabilities, averaged over its windows as the runtime averages them."""
        recipe = self._recipe
        if recipe.described:
            rows = np.concatenate([recording.frames() for recording in recordings])[:, None]
            answers = [self._answer(rows[at : at + _BATCH]) for at in range(0, len(rows), _BATCH)]
            by_clip = np.concatenate(answers).reshape(len(recordings), -1, len(recipe.labels))
            return np.asarray(by_clip.mean(axis=1))
        draws = _WINDOWS_IN_A_CLIP if ARCHITECTURES[recipe.architecture].CONTEXT == "window" else 1
        # Batches are shuffled, so each example carries its number in place of a target.
        numbered = [Example([each], np.array(number)) for number, each in enumerate(recordings)]
        batches = final_batcher(recipe).batches(numbered * draws, _BATCH, np.random.default_rng(0))
        means = np.zeros((len(recordings), len(recipe.labels)), np.float32)
        for frames, numbers in batches:
            np.add.at(means, numbers.astype(int), self._answer(frames).numpy() / draws)
        return means
