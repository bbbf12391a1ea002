"""The networks that `fit` trains.

Each module has `build`, `streaming_step`, and the `CONTEXT` and `CONTEXT_FRAMES` of its bundles.
"""

from voxgauge_train.architectures import cnn, lstm

ARCHITECTURES = {"cnn": cnn, "lstm": lstm}
