"""The gate's network: about four million multiplications for a 2-second window."""

import keras
from keras import layers

from voxgauge.gate.detector import FRONT_END, WINDOW_FRAMES, WINDOW_STEPS

_WIDTH = 56


def build() -> keras.Model:
    """Log-mel frames to logits of speech (each step) and presence, and the scaled SNR."""
    frames = keras.Input((WINDOW_FRAMES, FRONT_END.width))
    image = layers.Reshape((WINDOW_FRAMES, FRONT_END.width, 1))(frames)
    image = _convolve(image, 16, (4, 8), strides=(4, 4))
    image = _convolve(image, 16, (3, 3), strides=(1, 2))
    steps = _convolve(layers.Reshape((WINDOW_STEPS, 1, -1))(image), _WIDTH, 1)
    for dilation in (1, 2, 4, 8, 1):
        steps = steps + _convolve(steps, _WIDTH, (3, 1), dilation_rate=(dilation, 1))
    pooled = layers.Concatenate()(
        [layers.GlobalAveragePooling2D()(steps), layers.GlobalMaxPooling2D()(steps)]
    )
    whole = layers.Dense(_WIDTH, activation="relu")(pooled)
    outputs = {
        "speech": layers.Reshape((WINDOW_STEPS,))(layers.Conv2D(1, 1)(steps)),
        "presence": layers.Dense(1)(whole),
        "snr": layers.Dense(1)(whole),
    }
    return keras.Model(frames, outputs)


def _convolve(
    image: keras.KerasTensor, filters: int, size: int | tuple[int, int], **geometry: tuple[int, int]
) -> keras.KerasTensor:
    image = layers.Conv2D(filters, size, padding="same", use_bias=False, **geometry)(image)
    return layers.ReLU()(layers.BatchNormalization(momentum=0.95)(image))
