"""Has the recogniser catch up at each pause, so that the end of a reading is known at once."""

import math

import numpy as np

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.tasks.recogniser import Recogniser

_BLOCK_SAMPLES = SAMPLE_RATE // 10
_PAUSE_BLOCKS = 6
# Quiet is the lowest third of the range of levels so far, within these limits.
_NARROWEST_RANGE_DB = 10
_WIDEST_RANGE_DB = 60


class CatchingUp:
    """A `Recogniser` whose rows are never late after 0.6 s of quiet."""

    def __init__(self, recogniser: Recogniser) -> None:
        self._recogniser = recogniser
        self._waiting = np.zeros(0, np.float32)
        self._lowest_db, self._highest_db = math.inf, -math.inf
        self._quiet_blocks = _PAUSE_BLOCKS

    def push(self, samples: Floats) -> list[Floats]:
        waiting = np.concatenate([self._waiting, samples])
        cuts = range(_BLOCK_SAMPLES, len(waiting) + 1, _BLOCK_SAMPLES)
        *blocks, self._waiting = np.split(waiting, cuts)
        rows = []
        for block in blocks:
            rows.append(self._recogniser.push(block))
            self._quiet_blocks = self._quiet_blocks + 1 if self._is_quiet(block) else 0
            if self._quiet_blocks == _PAUSE_BLOCKS:
                rows.append(self._recogniser.flush())
        return rows

    def flush(self) -> list[Floats]:
        rest, self._waiting = self._waiting, self._waiting[:0]
        return [self._recogniser.push(rest), self._recogniser.flush()]

    def _is_quiet(self, block: Floats) -> bool:
        level_db = 10 * math.log10(np.square(block).mean() + 1e-12)
        self._lowest_db = min(self._lowest_db, level_db)
        self._highest_db = max(self._highest_db, level_db)
        range_db = min(self._highest_db - self._lowest_db, _WIDEST_RANGE_DB)
        return range_db < _NARROWEST_RANGE_DB or level_db < self._highest_db - range_db * 2 / 3
