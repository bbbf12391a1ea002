"""The latest day against the first and the one before, and the slope. Two days are enough."""

import numpy as np
from msgspec import Struct

from voxgauge.messages.trend import Difference
from voxgauge.trends.comparison import Z_INTERVAL
from voxgauge.trends.variation import Days, Variation, student_t

_MONTH_DAYS = 365.25 / 12
_SHORTEST_SLOPE_DAYS = 21  # A month's slope from fewer would be mostly extrapolation.
_SLOPE_DAYS = 366
_FEWEST_SLOPE_DAYS = 3  # Counted ones. It reaches further back than a year to find them.


class Visits(Struct, frozen=True, kw_only=True):
    since_first: Difference | None = None
    since_last: Difference | None = None
    per_month: Difference | None = None


def compare_visits(days: Days, variation: Variation) -> Visits:
    last = len(days.numbers) - 1
    if not last:
        return Visits()
    deviation, freedom = variation.before(np.array([last]))
    margin = float((student_t(Z_INTERVAL, freedom) * deviation)[0])

    def since(index: int) -> Difference:
        uncertainty = 1 / days.weights[index] + 1 / days.weights[last]
        return _difference(days.values[last] - days.values[index], margin * np.sqrt(uncertainty))

    apart = days.numbers[last] - days.numbers[0] >= _SHORTEST_SLOPE_DAYS
    return Visits(
        since_first=since(0),
        since_last=since(last - 1),
        per_month=_slope(days, float(deviation[0]), float(freedom[0])) if apart else None,
    )


def _slope(days: Days, deviation: float, freedom: float) -> Difference:
    """A weighted straight line through the last year."""
    count = len(days.numbers)
    first = int(np.searchsorted(days.numbers, days.numbers[-1] - _SLOPE_DAYS))
    first = max(min(first, count - _FEWEST_SLOPE_DAYS), 0)
    slope, uncertainty = days.slope(np.array(first), np.array(count))
    weights, rest = days.weights[first:], days.values[first:] - slope * days.numbers[first:]
    residuals = rest - np.average(rest, weights=weights)
    # A course that is no straight line leaves the slope less sure than the daily variation says.
    variance = max(deviation**2, float(weights @ residuals**2) / max(len(weights) - 2, 1))
    margin = student_t(Z_INTERVAL, np.array(freedom)) * np.sqrt(variance * uncertainty)
    return _difference(float(slope) * _MONTH_DAYS, float(margin) * _MONTH_DAYS)


def _difference(change: float, margin: float) -> Difference:
    change, margin = float(change), float(margin)
    return Difference(change=change, interval=(change - margin, change + margin))
