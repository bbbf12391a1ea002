"""A fixed-size memory of the newest rows of a stream."""

import numpy as np

from voxgauge.features import Floats


class RecentRows:
    """Keeps the last rows appended, contiguous, without moving them on every append."""

    def __init__(self, initial: Floats) -> None:
        """`initial` stands for the time before the stream, and sets how many rows are kept."""
        self._kept = self._end = len(initial)
        self._rows = np.concatenate([initial] * 3)

    def append(self, rows: Floats) -> None:
        rows = rows[-self._kept :]
        if self._end + len(rows) > len(self._rows):
            self._rows[: self._kept] = self.last(self._kept)
            self._end = self._kept
        self._rows[self._end : self._end + len(rows)] = rows
        self._end += len(rows)

    def last(self, count: int) -> Floats:
        """A view of the newest rows, valid until the next append."""
        return self._rows[self._end - count : self._end]
