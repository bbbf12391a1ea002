"""Intervals and tests from the jackknife, which repeats an analysis without each sentence."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from msgspec import Struct

CONFIDENCE = 0.95
_ANGLES = np.linspace(0, np.pi / 2, 4001)


class Estimate(Struct, frozen=True):
    """A value with its 95% interval, which a single sentence cannot give."""

    value: float
    low: float | None = None
    high: float | None = None


def estimate(repeats: np.ndarray, used: np.ndarray) -> tuple[Estimate, float | None]:
    """Also the p-value against zero.

    `repeats` holds the value from all sentences, and then that without each in turn. `used` says
    which sentences had any part in it.
    """
    value, without = float(repeats[0]), repeats[1:][used]
    if len(without) < 2 or not np.isfinite(without).all():
        return Estimate(value), None
    freedom = len(without) - 1
    error = float(np.sqrt(freedom * without.var()))
    tails = _tails(freedom)
    reach = error * float(np.tan(np.interp(1 - CONFIDENCE, tails[::-1], _ANGLES[::-1])))
    reach *= freedom**0.5
    # The small term keeps rounding from making a difference between equal data real.
    p_value = np.interp(np.arctan2(abs(value), (error + 1e-6) * freedom**0.5), _ANGLES, tails)
    return Estimate(value, value - reach, value + reach), float(p_value)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Each raised so that testing several settings finds no more false differences than one."""
    adjusted, highest = list(p_values), 0.0
    tested = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    for rank, (p, index) in enumerate(tested):
        adjusted[index] = highest = min(max(highest, p * (len(tested) - rank)), 1.0)
    return adjusted


@lru_cache(64)
def _tails(freedom: int) -> np.ndarray:
    """Both tails of Student's t, beyond sqrt(freedom) * tan(angle), where its density is simple."""
    density = np.cos((_ANGLES[1:] + _ANGLES[:-1]) / 2) ** (freedom - 1)
    return np.append(np.cumsum(density[::-1])[::-1], 0) / density.sum()
