"""The networks that `fit` trains. Each module has `build` and `streaming_step`."""

from voxgauge_train.architectures import cnn, lstm

ARCHITECTURES = {"cnn": cnn, "lstm": lstm}
