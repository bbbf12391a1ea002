"""Whisper's audio encoder, which `clarity` and `hearing` both start from.

PyTorch trains it and TensorFlow converts it, so it is written once over the few `Operations` that
`in_torch` and `in_tensorflow` each provide.
"""

from voxgauge_train.whisper.encoder import TOKEN_FRAMES, Encoder, Operations, Tensor
from voxgauge_train.whisper.front_end import BANDS_HEARD, FRONT_END

__all__ = ["BANDS_HEARD", "FRONT_END", "TOKEN_FRAMES", "Encoder", "Operations", "Tensor"]
