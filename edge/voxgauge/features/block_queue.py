"""Audio that is waiting to be worked on."""

from collections import deque

import numpy as np

from voxgauge.features.front_end import Floats


class BlockQueue:
    """Keeps blocks as they came, and copies only to join them."""

    def __init__(self) -> None:
        self._blocks: deque[Floats] = deque()
        self.received = self.taken = 0  # In frames.

    def append(self, block: Floats) -> None:
        self._blocks.append(block)
        self.received += len(block)

    def take(self, frames: int) -> Floats:
        """The oldest frames. There must be that many, and one at least."""
        pieces = self.take_pieces(frames)
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)

    def take_pieces(self, frames: int) -> list[Floats]:
        self.taken += frames
        pieces = []
        while frames:
            block = self._blocks.popleft()
            if len(block) > frames:
                self._blocks.appendleft(block[frames:])
                block = block[:frames]
            pieces.append(block)
            frames -= len(block)
        return pieces
