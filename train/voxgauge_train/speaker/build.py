"""Trains the encoder to tell voices apart whatever the acoustics, and writes the shipped files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf
from tqdm import trange

from voxgauge.models import known_answer
from voxgauge.models.bundle import write_spec
from voxgauge.speaker.encoder import CHUNK_FRAMES, FRONT_END, SPEC_FILE, EncoderSpec
from voxgauge_train.descent import descent
from voxgauge_train.export.convert import convert
from voxgauge_train.speaker import network
from voxgauge_train.speaker.examples import Examples

_BATCH = 128
# Of the additive-margin softmax over cosines.
_SCALE, _MARGIN = 20.0, 0.15


def fit(examples: Examples, *, steps: int, seed: int) -> list[keras.Model]:
    return [_fit_one(examples, steps, seed, harmonics) for harmonics in (True, False)]


def _fit_one(examples: Examples, steps: int, seed: int, harmonics: bool) -> keras.Model:
    keras.utils.set_random_seed(seed)
    model = network.build(harmonics=harmonics)
    centres = keras.Variable(keras.random.normal((examples.voices, network.WIDTH), stddev=0.1))

    def loss_of(frames: tf.Tensor, voices: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        truth = tf.one_hot(voices, examples.voices)
        vectors = tf.nn.l2_normalize(model(frames, training=True), axis=1)
        cosines = vectors @ tf.transpose(tf.nn.l2_normalize(centres, axis=1))
        logits = _SCALE * (cosines - _MARGIN * truth)
        loss = tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(truth, logits))
        return loss, loss

    weights, rising = [centres, *model.trainable_weights], steps // 15
    train = descent(
        loss_of, weights, warm_up_steps=rising, falling_steps=steps - rising, weight_decay=0.08
    )
    for _ in trange(steps, desc="speaker", disable=None):
        train(*examples.batch(_BATCH))
    return model


def export(models: Sequence[keras.Model], folder: Path, training: dict[str, Any]) -> None:
    """The threshold is left at zero, to be set on other speakers."""

    def embed(frames: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"embedding": network.joined(models, frames)}

    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "speaker.tflite"
    path.write_bytes(convert(embed, {"frames": (1, CHUNK_FRAMES, FRONT_END.bands)}, "dynamic"))
    recorded = known_answer.record(path, FRONT_END, tolerance=0.05)
    spec = EncoderSpec(
        version=recorded.sha256[:12], network=recorded, threshold=0.0, training=training
    )
    write_spec(folder / SPEC_FILE, spec)
