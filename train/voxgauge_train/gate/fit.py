"""Fits the gate's network and writes it where the runtime reads it."""

from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from tqdm import trange

from voxgauge.gate.detector import FRONT_END, GATE_FILE, SNR_UNIT_DB, WINDOW_FRAMES, GateSpec
from voxgauge.models import known_answer
from voxgauge.models.bundle import write_spec
from voxgauge_train.descent import descent
from voxgauge_train.export.convert import convert
from voxgauge_train.gate import network
from voxgauge_train.gate.examples import Examples

_BATCH = 64
_NOISE_IN_BATCH = 24
_EASY_NOISE_ODDS = 0.03
_SNR_RANGE_DB = (-10.0, 25.0)


def fit(examples: Examples, *, steps: int, seed: int) -> keras.Model:
    keras.utils.set_random_seed(seed)
    model, rng = network.build(), np.random.default_rng(seed)
    cross_entropy = tf.nn.sigmoid_cross_entropy_with_logits

    def loss_of(
        frames: tf.Tensor, speaking: tf.Tensor, snr_db: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        truth = tf.cast(speaking, tf.float32)
        spoken = tf.reduce_sum(truth, axis=1)
        present = tf.cast(spoken >= 3, tf.float32)
        decided = present + tf.cast(spoken == 0, tf.float32)
        snr = tf.clip_by_value(tf.cast(snr_db, tf.float32), *_SNR_RANGE_DB) / SNR_UNIT_DB
        outputs = model(tf.cast(frames, tf.float32) / 127, training=True)
        loss = (
            tf.reduce_mean(cross_entropy(truth, outputs["speech"]))
            + tf.reduce_mean(decided * cross_entropy(present, outputs["presence"][:, 0]))
            + tf.reduce_mean(present * tf.abs(snr - outputs["snr"][:, 0]))
        )
        return loss, tf.sigmoid(outputs["presence"][:, 0])

    train = descent(
        loss_of, model.trainable_weights, warm_up_steps=100, falling_steps=steps, weight_decay=0.03
    )
    # Most noise is easy. Part of each batch is noise, drawn by how much it passed for speech.
    spoken = examples.speaking.any(axis=1)
    speech, noise = np.flatnonzero(spoken), np.flatnonzero(~spoken)
    confusion = np.full(len(noise), 0.3)
    for _ in trange(steps, desc="gate", disable=None):
        odds = confusion + _EASY_NOISE_ODDS
        drawn = rng.choice(len(noise), _NOISE_IN_BATCH, p=odds / odds.sum())
        scenes = np.r_[noise[drawn], rng.choice(speech, _BATCH - _NOISE_IN_BATCH)]
        presence = train(*examples.windows(scenes, rng)).numpy()
        confusion[drawn] += 0.4 * (presence[:_NOISE_IN_BATCH] - confusion[drawn])
    return model


def export(model: keras.Model, examples: Examples, folder: Path) -> None:
    def detect(frames: tf.Tensor) -> dict[str, tf.Tensor]:
        outputs = model(frames, training=False)
        return outputs | {name: tf.sigmoid(outputs[name]) for name in ("speech", "presence")}

    rng = np.random.default_rng(0)
    windows, _, _ = examples.windows(rng.integers(len(examples.frames), size=300), rng)
    calibration = ({"frames": window[None] / 127} for window in windows)
    shapes = {"frames": (1, WINDOW_FRAMES, FRONT_END.width)}
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "gate.tflite"
    path.write_bytes(convert(detect, shapes, "int8", calibration=calibration))
    recorded = known_answer.record(path, FRONT_END, tolerance=0.15)
    write_spec(folder / GATE_FILE, GateSpec(network=recorded))
