"""How much a person's days vary, and so how well a mean of some of them is known."""

import numpy as np
from numpy.typing import NDArray

from voxgauge.trends.rules import Rule

Values = NDArray[np.float64]
Indices = NDArray[np.int64]

# Good and bad spells last, so each day is taken to keep this much of the form of the day before.
_CARRY_OVER = 0.5
_VARIATION_DAYS = 60
_LAGS = (1, 2, 3)
# Steps share their days, so each is worth less than one degree of freedom.
_FREEDOM_PER_STEP = 2 / (2 * len(_LAGS) + 1)
# The usual variation counts for this many days, so that a steady first week is not trusted.
_USUAL_FREEDOM = 16.0
_STEADY_TO_USUAL = 2.0  # Days that vary less than this came from one set-up.
_FEWEST_STEADY_DAYS = 4  # Three are too often alike by chance.


class Days:
    """A series' counted days, in order. A stretch runs from index `first` to just before `end`.

    `values` may have a row for each of many people who share the days, as in a simulation.
    """

    def __init__(self, numbers: Indices, values: Values, seconds: Values, rule: Rule) -> None:
        self.numbers, self.values, self.seconds, self.rule = numbers, values, seconds, rule
        self.weights = seconds / (seconds + rule.half_weight_s)
        carried = _CARRY_OVER ** np.diff(numbers, prepend=numbers[0] - 1)
        self._news = running((1 - carried) / (1 + carried))
        self._weights, self._sums = running(self.weights), running(self.weights * values)

    def weight(self, first: Indices, end: Indices) -> Values:
        return self._weights[end] - self._weights[first]

    def mean(self, first: Indices, end: Indices) -> Values:
        return (self._sums[..., end] - self._sums[..., first]) / self.weight(first, end)

    def independent(self, first: Indices, end: Indices) -> Values:
        """How many unrelated days a stretch is worth."""
        return 1 + self._news[end] - self._news[first + 1]

    def uncertainty(self, first: Indices, end: Indices) -> Values:
        """The variance of a stretch's mean, over that of one long day."""
        return 1 / self.weight(first, end) + 1 / self.independent(first, end) - 1 / (end - first)

    def slope(self, first: Indices, end: Indices) -> tuple[Values, Values]:
        """Of a straight line through a stretch, per day, and its variance as in `uncertainty`."""
        ages = self.numbers - self.numbers[0]
        age, square, product = (
            sums[..., end] - sums[..., first]
            for sums in (running(self.weights * ages * each) for each in (1, ages, self.values))
        )
        reach = np.maximum(square - age**2 / self.weight(first, end), 1e-9)
        crowding = (end - first) / self.independent(first, end)
        return (product - age * self.mean(first, end)) / reach, crowding / reach


class Variation:
    """Measured from the steps between nearby days, less their mean, so that a drift adds none."""

    def __init__(self, days: Days, usual: Values) -> None:
        self._usual, self._loose, self._steps = usual, days.rule.loose_spread, []
        for lag in _LAGS[: len(days.numbers) - 1]:
            steps = days.values[..., lag:] - days.values[..., :-lag]
            shared = 2 * _CARRY_OVER ** (days.numbers[lag:] - days.numbers[:-lag])
            weights = 1 / (1 / days.weights[lag:] + 1 / days.weights[:-lag] - shared)
            self._steps.append([running(weights * steps**power, lag) for power in (0, 1, 2)])

    def before(self, end: Indices) -> tuple[Values, Values]:
        """The deviation of a long day, and its degrees of freedom, from the days before `end`.

        The days being judged stay out, or a sudden change would pass for variation and hide.
        """
        squares, freedom = _USUAL_FREEDOM * self._usual**2, np.full(len(end), _USUAL_FREEDOM)
        for lag, sums in zip(_LAGS, self._steps, strict=False):
            first = np.minimum(np.maximum(end - _VARIATION_DAYS, lag), end)
            weight, total, square = (each[..., end] - each[..., first] for each in sums)
            about_mean = square - total**2 / np.maximum(weight, 1e-9)
            squares = squares + _FREEDOM_PER_STEP * np.maximum(about_mean, 0)
            freedom += _FREEDOM_PER_STEP * np.maximum(end - first - 1, 0)
        return np.sqrt(squares / freedom), freedom

    def for_a_verdict(self, end: Indices) -> tuple[Values, Values]:
        """As `before`, but at least the rule's `loose_spread` until the days prove steadier."""
        deviation, freedom = self.before(end)
        if not self._loose:
            return deviation, freedom
        own_freedom = freedom - _USUAL_FREEDOM
        own_squares = deviation**2 * freedom - _USUAL_FREEDOM * self._usual**2
        steady = own_squares < own_freedom * (_STEADY_TO_USUAL * self._usual) ** 2
        steady &= end >= _FEWEST_STEADY_DAYS
        return np.where(steady, deviation, np.maximum(deviation, self._loose)), freedom


def running(values: Values, delay: int = 0) -> Values:
    """Entry n is the sum of the values before n, if the first of them is at `delay`."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + delay + 1))
    np.cumsum(values, axis=-1, out=sums[..., delay + 1 :])
    return sums


def student_t(z: float | Values, freedom: Values) -> Values:
    """The quantile of t that matches the normal quantile `z` (Abramowitz and Stegun, 26.7.5).

    SciPy has it exactly, at a cost in memory that the monitor cannot pay.
    """
    square = z * z
    first = (square + 1) / 4
    second = ((5 * square + 16) * square + 3) / 96
    third = (((3 * square + 19) * square + 17) * square - 15) / 384
    return z * (1 + (first + (second + third / freedom) / freedom) / freedom)
