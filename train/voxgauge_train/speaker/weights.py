"""Reads Resemblyzer's GE2E checkpoint. One known file does not justify installing PyTorch."""

import hashlib
import io
import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np

from voxgauge.errors import BundleError
from voxgauge.features import Floats

SHA256 = "39373b86598fa3da9fcddee6142382efe09777e8d37dc9c0561f41f0070f134e"
_HEADER_PICKLES = 3


def read_weights(path: Path) -> dict[str, Floats]:
    """The tensors of `resemblyzer/pretrained.pt`, by PyTorch's names."""
    content = path.read_bytes()
    # Unpickling runs code, so no other file gets that far.
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise BundleError(f"{path}: is not pretrained.pt of Resemblyzer 0.1.4")
    stream = io.BytesIO(content)
    for _ in range(_HEADER_PICKLES):
        pickle.load(stream)
    tensors = _TensorPlaces(stream).load()["model_state"]
    storages = {}
    for key in pickle.load(stream):
        count = int.from_bytes(stream.read(8), "little")
        storages[key] = np.frombuffer(stream.read(4 * count), "<f4")
    return {
        name: storages[key][start : start + np.prod(shape, dtype=int)].reshape(shape)
        for name, (key, start, shape) in tensors.items()
    }


class _TensorPlaces(pickle.Unpickler):
    """Gives each tensor as its storage's key, its offset and its shape."""

    def find_class(self, module: str, name: str) -> Any:
        return OrderedDict if name == "OrderedDict" else lambda *fields: fields[:3]

    def persistent_load(self, pid: Any) -> str:
        return str(pid[2])
