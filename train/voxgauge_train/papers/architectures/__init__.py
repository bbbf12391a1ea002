"""The networks that `fit` trains.

Each module has `build`, `final_weights`, `CONTEXT` and `CONTEXT_FRAMES`. One that can be exported
also has `streaming_step` and `HOP_FRAMES`.
"""

import keras

from voxgauge_train.papers.architectures import cnn, dbgnet, image, lstm
from voxgauge_train.papers.recipe import Recipe

ARCHITECTURES = {"cnn": cnn, "lstm": lstm, "dbgnet": dbgnet} | dict.fromkeys(image.NETWORKS, image)


def build(recipe: Recipe, *, training: bool = False) -> keras.Model:
    """Unless it is for `training`, the model takes the architecture's `final_weights`."""
    name, common = recipe.architecture, (recipe.front_end, len(recipe.labels))
    if name == "cnn":
        batch_norm = training and recipe.batch_norm
        return cnn.build(*common, batch_norm=batch_norm, convolutions=recipe.convolutions)
    if name == "lstm":
        return lstm.build(*common)
    if name == "dbgnet":
        return dbgnet.build(*common, selected=recipe.descriptors.count)
    return image.build(*common, name=name, imagenet=training and recipe.imagenet_weights)
