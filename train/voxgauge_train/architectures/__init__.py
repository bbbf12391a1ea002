"""The networks that `fit` trains.

Each module has `build`, `final_weights`, `streaming_step`, and its bundles' `CONTEXT` and
`CONTEXT_FRAMES`.
"""

from voxgauge_train.architectures import cnn, lstm

ARCHITECTURES = {"cnn": cnn, "lstm": lstm}
