"""A trunk that hears the signal whatever its level, and a head that knows the listener."""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from voxgauge.features import SAMPLE_RATE
from voxgauge.features.filters import mel_filters
from voxgauge.hearing.loss import FREQUENCIES_HZ
from voxgauge_train.hearing.examples import CLEAN_BANDS, FRONT_END, MODULATION_RATES

WINDOW_FRAMES = 128
# The trunk's outputs are for steps of 64 ms.
STEP_FRAMES = 4
STEPS = WINDOW_FRAMES // STEP_FRAMES

_WIDTH = 96
_DB_PER_NAT = 10 / np.log(10)
_RANGE_DB = 60.0
# From the frames of a signal at 100 dB SPL full scale to about the level in an auditory filter.
_FRAMES_TO_DB_SPL = 100.0


class HearingNetwork(keras.Model):
    def __init__(self) -> None:
        super().__init__()
        self.trunk = _trunk()
        self.speech = layers.Dense(1)
        self.clean = layers.Dense(STEP_FRAMES * CLEAN_BANDS)
        self.heard = keras.Sequential([layers.Dense(64, "relu"), layers.Dense(64, "relu")])
        self.judged = keras.Sequential([layers.Dense(128, "relu"), layers.Dense(64, "relu")])
        self.correlations = layers.Dense(MODULATION_RATES)
        self.score = layers.Dense(1)
        hz = np.fft.rfftfreq(FRONT_END.fft_samples, 1 / SAMPLE_RATE)
        filters = mel_filters(FRONT_END).reshape(len(hz), CLEAN_BANDS, -1).sum(axis=2)
        places = np.log(hz @ filters / filters.sum(axis=0))
        rows = np.eye(len(FREQUENCIES_HZ))
        self._to_bands = np.array(
            [np.interp(places, np.log(FREQUENCIES_HZ), row) for row in rows], np.float32
        )
        self(np.zeros((1, WINDOW_FRAMES, FRONT_END.width), np.float32), np.zeros((1, 1, 6), "f"))

    def call(
        self,
        frames: tf.Tensor,
        audiograms: tf.Tensor,
        gains_db: tf.Tensor = 0.0,
        training: bool = False,
    ) -> dict[str, tf.Tensor]:
        """`audiograms` is (batch, listeners, 6), and each listener hears `gains_db` louder.

        `speech` and `score` are logits. `clean` and `correlations` only serve training.
        """
        peak = tf.reduce_max(frames, (1, 2), keepdims=True)
        power = tf.exp(frames - peak)
        mean = tf.math.log(tf.reduce_mean(power, (1, 2), keepdims=True)) + peak
        relative_db = tf.maximum((frames - mean) * _DB_PER_NAT, -_RANGE_DB)
        # Against each band's own mean and floor, a hearing aid's frequency response disappears.
        image = relative_db[..., None]
        smooth = tf.nn.avg_pool2d(image, (2 * STEP_FRAMES, 1), (STEP_FRAMES, 1), "VALID")
        floor = -tf.reduce_max(-smooth, 1, keepdims=True)
        contrast = image - tf.reduce_mean(image, 1, keepdims=True)
        views = tf.concat([image / 20 + 1, contrast / 8, tf.tanh((image - floor) / 15) * 2 - 1], -1)
        steps = self.trunk(views, training=training)
        speech = self.speech(steps)

        cell = (STEP_FRAMES, FRONT_END.bands // CLEAN_BANDS)
        levels_db = tf.nn.avg_pool2d(image, cell, cell, "VALID")
        levels_db = tf.reshape(levels_db, (-1, 1, STEPS, CLEAN_BANDS))
        levels_db += (mean * _DB_PER_NAT + _FRAMES_TO_DB_SPL)[..., None] + gains_db
        thresholds = tf.maximum(audiograms, 0.0)[:, :, None]
        thresholds_db = tf.tensordot(thresholds, self._to_bands, 1)
        above_db = levels_db - thresholds_db
        listeners = audiograms.shape[1]
        heard = self.heard(
            tf.concat(
                [
                    tf.concat([steps[:, None]] * listeners, 1),
                    tf.sigmoid(above_db / 8 - 1.5),
                    tf.maximum(above_db, -10.0) / 30 - 1,
                    tf.maximum(above_db + thresholds_db, 0.0) / 30 - 1.5,
                ],
                -1,
            )
        )
        weights = tf.sigmoid(speech)[:, None] + 0.02
        pooled = tf.reduce_mean(heard * weights, 2) / tf.reduce_mean(weights, 2)
        judged = self.judged(tf.concat([pooled, thresholds[:, :, 0] / 30 - 1], -1))
        return {
            "score": self.score(judged)[..., 0],
            "speech": speech[..., 0],
            "correlations": self.correlations(judged),
            "clean": tf.reshape(self.clean(steps), (-1, WINDOW_FRAMES, CLEAN_BANDS)),
        }


def _trunk() -> keras.Model:
    def convolved(
        x: keras.KerasTensor, width: int, size: tuple[int, int], strides: tuple[int, int] = (1, 1)
    ) -> keras.KerasTensor:
        x = layers.Conv2D(width, size, strides, "same", use_bias=False)(x)
        return layers.ReLU()(layers.BatchNormalization(momentum=0.95)(x))

    views = keras.Input((WINDOW_FRAMES, FRONT_END.bands, 3))
    x = convolved(views, 32, (STEP_FRAMES, 8), (STEP_FRAMES, 4))
    x = convolved(x, 32, (3, 2), (1, 2))
    x = convolved(layers.Reshape((STEPS, 1, -1))(x), _WIDTH, (1, 1))
    for _ in range(3):
        context = layers.Dense(_WIDTH)(layers.GlobalAveragePooling2D(keepdims=True)(x))
        x = x + convolved(x + context, _WIDTH, (3, 1))
    return keras.Model(views, layers.Reshape((STEPS, _WIDTH))(x) / 2)
