"""The stock image networks that DBGNet's paper compares with. They cannot be exported."""

import keras

from voxgauge.features import FrontEnd
from voxgauge_train.papers.architectures.cnn import CONTEXT, CONTEXT_FRAMES, Channels, stretch
from voxgauge_train.papers.architectures.lstm import final_weights

__all__ = ["CONTEXT", "CONTEXT_FRAMES", "NETWORKS", "build", "final_weights"]

NETWORKS = {"mobilenetv2": "MobileNetV2", "resnet50": "ResNet50", "vgg16": "VGG16"}


def build(front_end: FrontEnd, classes: int, *, name: str, imagenet: bool = False) -> keras.Model:
    """Takes (batch, frames, width), and sees the same three channels as the CNN."""
    stock = getattr(keras.applications, NETWORKS[name])(
        include_top=False,
        weights="imagenet" if imagenet else None,
        input_shape=(None, None, 3),
        pooling="avg",
    )
    for layer in stock.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.9  # Theirs would take thousands of steps to settle.
    layers = [
        keras.Input((None, front_end.width)),
        Channels(stretch(front_end)),
        stock,
        keras.layers.Dense(classes, "softmax", dtype="float32", name="classes"),
    ]
    return keras.Sequential(layers, name=name)
