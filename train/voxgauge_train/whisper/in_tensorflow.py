"""The encoder's operations in TensorFlow, using only those that TFLite has."""

import tensorflow as tf

from voxgauge_train.whisper.encoder import Operations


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


OPERATIONS = Operations(
    reshape=tf.reshape,
    concat=tf.concat,
    mean=lambda rows, axis: tf.reduce_mean(rows, axis, keepdims=True),
    largest=lambda rows, axis: tf.reduce_max(rows, axis, keepdims=True),
    relu=tf.nn.relu,
    clip=tf.clip_by_value,
    gelu=tf.nn.gelu,
    sigmoid=tf.sigmoid,
    softmax=tf.nn.softmax,
    project=tf.matmul,
    linear=_linear,
    layer_norm=_layer_norm,
    attention=_attention,
)
