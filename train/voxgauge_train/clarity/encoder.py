"""Whisper's audio encoder on one 2-second window, in TensorFlow operations that TFLite has."""

from pathlib import Path

import numpy as np
import tensorflow as tf
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

from voxgauge_train.whisper import FRONT_END

WINDOW_FRAMES = 200
INPUT_SHAPES = {"frames": (1, WINDOW_FRAMES, FRONT_END.bands)}
# Half of Whisper's 50 a second. That halves the cost, and loses nothing that the head needs.
TOKENS = 50
_LAYERS_READ = 3
# Up to 6.3 kHz. Above it, resamplers and codecs differ more than speakers do.
_BANDS_HEARD = 74
_HEAD_WIDTH = 64
_PREFIX = "model.encoder."
# Whisper's input unit is 40 dB, and ordinary speech peaks near 1.2. This keeps 60 dB under that.
_PEAK, _FLOOR = 1.2, -0.3
_NATS_PER_UNIT = 4 * np.log(10)


class Encoder:
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self._weights = weights

    @classmethod
    def pretrained(cls, name_or_folder: str) -> "Encoder":
        """From a folder, or from Hugging Face by name."""
        path = Path(name_or_folder) / "model.safetensors"
        weights = load_file(path if path.exists() else hf_hub_download(name_or_folder, path.name))
        return cls({k.removeprefix(_PREFIX): v for k, v in weights.items() if _PREFIX in k})

    def __call__(self, frames: tf.Tensor) -> tf.Tensor:
        """The last layers' outputs side by side, each standardised: (1, TOKENS, values)."""
        # Levels are relative to the window's peak, so gain changes nothing.
        heard = frames[:, :, :_BANDS_HEARD]
        peak = tf.reduce_max(heard, axis=[1, 2], keepdims=True)
        above_floor = tf.nn.relu((heard - peak) / _NATS_PER_UNIT + (_PEAK - _FLOOR))
        unheard = FRONT_END.bands - _BANDS_HEARD
        levels = tf.pad(above_floor, [[0, 0], [0, 0], [0, unheard]]) + _FLOOR
        tokens = self._convolve(self._convolve(levels, "conv1", 1), "conv2", 2)
        tokens += self._weights["embed_positions.weight"][: 2 * TOKENS]
        tokens = tf.reduce_mean(tf.reshape(tokens, [TOKENS, 2, -1]), axis=1)
        outputs, standard = [], _standardise(tokens)
        for index in range(sum(name.endswith("fc1.bias") for name in self._weights)):
            layer = f"layers.{index}."
            tokens += self._attend(self._rescale(standard, layer + "self_attn_layer_norm"), layer)
            normal = self._rescale(_standardise(tokens), layer + "final_layer_norm")
            tokens += self._dense(tf.nn.gelu(self._dense(normal, layer + "fc1")), layer + "fc2")
            standard = _standardise(tokens)
            outputs.append(standard)
        return tf.concat(outputs[-_LAYERS_READ:], axis=1)[None]

    def _convolve(self, rows: tf.Tensor, name: str, stride: int) -> tf.Tensor:
        """As a dense layer, which has the fastest quantized kernel."""
        (_, count, width), padded = rows.shape, tf.pad(rows, [[0, 0], [1, 1], [0, 0]])
        taps = [tf.reshape(padded[:, t : t + count], [1, count // stride, -1]) for t in range(3)]
        joined = tf.concat([tap[:, :, :width] for tap in taps], axis=2)
        kernel = self._weights[f"{name}.weight"].transpose(2, 1, 0).reshape(3 * width, -1)
        return tf.nn.gelu(joined @ kernel + self._weights[f"{name}.bias"])

    def _attend(self, tokens: tf.Tensor, layer: str) -> tf.Tensor:
        projections = (self._dense(tokens, f"{layer}self_attn.{part}_proj") for part in "qkv")
        query, key, value = (
            tf.transpose(tf.reshape(rows, [TOKENS, -1, _HEAD_WIDTH]), [1, 0, 2])
            for rows in projections
        )
        attention = tf.nn.softmax(tf.matmul(query * _HEAD_WIDTH**-0.5, key, transpose_b=True))
        mixed = tf.reshape(tf.transpose(attention @ value, [1, 0, 2]), tokens.shape)
        return self._dense(mixed, f"{layer}self_attn.out_proj")

    def _dense(self, rows: tf.Tensor, name: str) -> tf.Tensor:
        product, bias = rows @ self._weights[f"{name}.weight"].T, self._weights.get(f"{name}.bias")
        return product if bias is None else product + bias

    def _rescale(self, rows: tf.Tensor, name: str) -> tf.Tensor:
        return rows * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]


def _standardise(rows: tf.Tensor) -> tf.Tensor:
    centred = rows - tf.reduce_mean(rows, -1, keepdims=True)
    return centred * tf.math.rsqrt(tf.reduce_mean(tf.square(centred), -1, keepdims=True) + 1e-5)
