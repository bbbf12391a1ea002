"""Notices when more and more speech is left out, since what is lost may be the worst of it."""

import numpy as np

from voxgauge.trends.comparison import BASELINE_DAYS, Flags, recent_start
from voxgauge.trends.variation import Indices, Values, running

_NOTABLE_GROWTH = 0.2


class Losses:
    """The share of a task's speech that was left out, in the first days and in the recent ones."""

    def __init__(self, numbers: Indices, kept_s: Values, lost_s: Values) -> None:
        self._numbers = numbers
        # Each day counts alike, so that one long good day cannot hide several short lost ones.
        shares = running(lost_s / (kept_s + lost_s))
        first, end = recent_start(numbers), np.arange(len(numbers)) + 1
        early = np.clip(first, 1, BASELINE_DAYS)
        self._at_first = shares[early] / early
        self._recent = (shares[end] - shares[first]) / (end - first)
        self._grown = self._recent - self._at_first > _NOTABLE_GROWTH + 1e-9

    def grown_on(self, numbers: Indices) -> Flags:
        grown: Flags = np.r_[False, self._grown]
        return grown[np.searchsorted(self._numbers, numbers, side="right")]

    def latest(self) -> tuple[float, float] | None:
        """The two shares, if the recent one is notably larger."""
        return (float(self._at_first[-1]), float(self._recent[-1])) if self._grown[-1] else None
