"""Takes out the constant offset that a cheap microphone adds, and that nobody can hear."""

import numpy as np

from voxgauge.features.front_end import Floats
from voxgauge.features.recent_rows import RecentRows

# Long enough to leave the lowest voice within 0.2 dB.
_MEMORY_S = 0.25


class OffsetRemover:
    """Subtracts the mean of the latest samples. Unlike a filter, it needs no time to settle."""

    def __init__(self, sample_rate: float) -> None:
        self._length = int(_MEMORY_S * sample_rate)
        self._earlier = RecentRows(np.zeros(self._length, np.float32))
        self._sum, self._seen = 0.0, 0

    def remove(self, samples: Floats) -> Floats:
        count, length = len(samples), self._length
        if not count:
            return samples
        sums = samples.astype(np.float64)
        sums[:length] -= self._earlier.last(length)[:count]
        sums[length:] -= samples[:-length]
        sums[0] += self._sum
        np.cumsum(sums, out=sums)
        self._sum = float(sums[-1])
        self._earlier.append(samples)
        young = min(max(length - self._seen, 0), count)
        sums[:young] /= np.arange(self._seen + 1, self._seen + young + 1)
        sums[young:] *= 1 / length
        self._seen += count
        return samples - sums.astype(np.float32)
