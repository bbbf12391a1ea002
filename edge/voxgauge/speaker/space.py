"""Where voices are compared: vectors less what all voices share, and what varies within one."""

import hashlib
import io
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from voxgauge.errors import BundleError
from voxgauge.features import Floats

SPACE_FILE = "space.npy"


class Space:
    """It is linear, so it suits a stored mean of vectors as well as one vector."""

    def __init__(self, folder: Path, sha256: str) -> None:
        path = folder / SPACE_FILE
        try:
            content = path.read_bytes()
        except OSError as error:
            raise BundleError(f"{path}: {error.strerror}") from error
        if hashlib.sha256(content).hexdigest() != sha256:
            raise BundleError(f"{path}: damaged; install voxgauge again")
        rows = np.load(io.BytesIO(content)).astype(np.float32)
        self._centre, self._matrix = rows[0], rows[1:]

    def place(self, vectors: ArrayLike) -> Floats:
        placed: Floats = (np.asarray(vectors, np.float32) - self._centre) @ self._matrix
        return placed
