"""The preallocated ring between the audio callback and the monitor's loop."""

from collections import deque

import numpy as np

from voxgauge.features import Floats

SAMPLE_BYTES = 4
_MOST_GAPS = 256


class Ring:
    """For one writer and one reader, without locks: each moves only its own position.

    A reader that falls more than `backlog_frames` behind skips to the present.
    """

    def __init__(self, backlog_frames: int, channels: int) -> None:
        self._backlog_frames = backlog_frames
        # The spare half lets the writer go on while the reader copies.
        self._frames = np.zeros((2 * backlog_frames, channels), np.float32)
        self._bytes = memoryview(self._frames.data).cast("B")
        self._frame_bytes = channels * SAMPLE_BYTES
        self._written = 0
        self._read = 0
        self._gaps: deque[tuple[int, int]] = deque(maxlen=_MOST_GAPS)

    @property
    def waiting(self) -> int:
        """Frames written and not yet read."""
        return self._written - self._read

    def write(self, data: memoryview, *, lost_frames: int = 0) -> None:
        """Copy in at most `backlog_frames` of interleaved float32, which follow `lost_frames`."""
        if lost_frames:
            self._gaps.append((self._written, lost_frames))
        start = self._written % len(self._frames) * self._frame_bytes
        fits = min(len(data), len(self._bytes) - start)
        self._bytes[start : start + fits] = data[:fits]
        if fits < len(data):
            self._bytes[: len(data) - fits] = data[fits:]
        self._written += len(data) // self._frame_bytes

    def read(self) -> tuple[int, Floats]:
        """The count of frames lost, and the unbroken frames that follow them."""
        start, end, lost = self._read, self._written, 0
        if end - start > self._backlog_frames:
            start, lost = end, end - start
        while self._gaps and self._gaps[0][0] <= start:
            lost += self._gaps.popleft()[1]
        if self._gaps:
            end = min(end, self._gaps[0][0])
        first, count = start % len(self._frames), end - start
        head = self._frames[first : first + count]
        frames = np.concatenate((head, self._frames[: count - len(head)]))
        self._read = end
        if self._written - start > len(self._frames):  # Overwritten during the copy.
            return lost + count, frames[:0]
        return lost, frames
