"""Rows kept on the training device, to which more can be added at any time."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike

from voxgauge_train.optimiser import device

_GROWTH = 1.3


class Table:
    def __init__(self) -> None:
        self._rows, self._count = torch.zeros(0), 0

    def __len__(self) -> int:
        return self._count

    def extend(self, parts: Sequence[np.ndarray]) -> None:
        """Add the rows of each part, in their own precision."""
        new = torch.from_numpy(np.concatenate(parts)).to(device())
        count = self._count + len(new)
        if count > len(self._rows):
            larger = new.new_empty((int(count * _GROWTH), *new.shape[1:]))
            if self._count:
                larger[: self._count] = self._rows[: self._count]
            self._rows = larger
            torch.cuda.empty_cache()
        self._rows[self._count : count] = new
        self._count = count

    def __getitem__(self, indices: torch.Tensor) -> torch.Tensor:
        return self._rows[indices].float()


def on_device(values: ArrayLike) -> torch.Tensor:
    """Floats become float32. This does not wait for the device's other work."""
    array = np.asarray(values)
    tensor = torch.from_numpy(array.astype(np.float32 if array.dtype.kind == "f" else array.dtype))
    if device().type == "cpu":
        return tensor
    return tensor.pin_memory().to(device(), non_blocking=True)
