"""Writes the edge network as a hearing bundle."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tensorflow as tf

from voxgauge.features import Floats
from voxgauge.hearing.loss import FREQUENCIES_HZ
from voxgauge.models import known_answer
from voxgauge.models.bundle import SPEC_FILE, Bundle, write_spec
from voxgauge.models.spec import ModelSpec, Scale
from voxgauge_train.export.convert import convert
from voxgauge_train.hearing.streaming.network import (
    FRONT_END,
    HOP_FRAMES,
    WINDOW_FRAMES,
    Network,
    Operations,
)

_INPUT_SHAPES = {
    "frames": (1, WINDOW_FRAMES, FRONT_END.width),
    "audiogram": (1, len(FREQUENCIES_HZ)),
}


def _linear(rows: tf.Tensor, weight: tf.Tensor, bias: tf.Tensor | None) -> tf.Tensor:
    product = tf.matmul(rows, weight, transpose_b=True)
    return product if bias is None else product + bias


def _layer_norm(rows: tf.Tensor, weight: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
    centred = rows - tf.reduce_mean(rows, -1, keepdims=True)
    variance = tf.reduce_mean(tf.square(centred), -1, keepdims=True)
    return centred * tf.math.rsqrt(variance + 1e-5) * weight + bias


def _attention(query: tf.Tensor, key: tf.Tensor, value: tf.Tensor) -> tf.Tensor:
    query, key, value = (tf.transpose(each, [0, 2, 1, 3]) for each in (query, key, value))
    shares = tf.nn.softmax(tf.matmul(query * query.shape[-1] ** -0.5, key, transpose_b=True))
    return tf.transpose(shares @ value, [0, 2, 1, 3])


_OPERATIONS = Operations(
    reshape=tf.reshape,
    concat=tf.concat,
    mean=lambda rows, axis: tf.reduce_mean(rows, axis, keepdims=True),
    largest=lambda rows, axis: tf.reduce_max(rows, axis, keepdims=True),
    relu=tf.nn.relu,
    gelu=tf.nn.gelu,
    sigmoid=tf.sigmoid,
    project=tf.matmul,
    linear=_linear,
    layer_norm=_layer_norm,
    attention=_attention,
)


def export(
    weights: Mapping[str, Floats],
    folder: Path,
    *,
    name: str,
    description: str,
    training: dict[str, Any],
) -> Bundle:
    def rate(frames: tf.Tensor, audiogram: tf.Tensor) -> dict[str, tf.Tensor]:
        constants = {name: tf.constant(each) for name, each in weights.items()}
        return Network(constants, _OPERATIONS).rate(frames, audiogram)

    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "model.tflite"
    path.write_bytes(convert(rate, _INPUT_SHAPES, "dynamic"))
    file = known_answer.record(path, FRONT_END, tolerance=0.05)
    spec = ModelSpec(
        name=name,
        version=f"dynamic-{file.sha256[:8]}",
        description=description,
        kind="hearing",
        network=file,
        front_end=FRONT_END,
        hop_frames=HOP_FRAMES,
        context="window",
        context_frames=WINDOW_FRAMES,
        scale=Scale(),
        gates=("no_speech",),
        least_presence=0.0,
        trend=False,
        training=training,
    )
    write_spec(folder / SPEC_FILE, spec)
    return Bundle.find(folder)
