"""Compares each day's recent speech with the first days. Days are the unit: windows overlap."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Values = NDArray[np.float64]

BASELINE_DAYS = 7
FEWEST_RECENT_DAYS = 3
RECENT_DAYS = 5
STALE_DAYS = 14
# Changes are looked for every day, so each look must be strict: this is 99.93%, two-sided.
_Z_CHANGE = 3.4
# A step that passes that test against the weeks before it needs only 99% against the baseline.
_Z_AFTER_A_STEP = 2.58
_Z_INTERVAL = 1.96
# A cold shifts several days together, which the steps between days cannot show.
SMALLEST_CHANGE = 6.0
# A direction holds until the change is down to this part of the threshold, so it cannot flicker.
_RELEASE = 0.6
# With this much speech, the luck of the sentences adds as much variance as the day itself.
_HALF_WEIGHT_S = 45.0
_VARIATION_DAYS = 60
_STEP_DAYS = 30
# One day's form lingers into the next, so neighbours alone would understate the variation.
_LAGS = (1, 2, 3)
# A typical speaker's variation counts for a few days, so that a steady first week is not trusted.
_PRIOR_DEVIATION = 3.5
_PRIOR_FREEDOM = 4.0
# Steps share their days, so each is worth less than one degree of freedom.
_FREEDOM_PER_STEP = 2 / (2 * len(_LAGS) + 1)


class Comparison(Struct, frozen=True, kw_only=True):
    """Arrays have a value for each day, from what was known on that day. NaN is no verdict."""

    baseline: float
    baseline_margin: float  # Half of a 95% interval, as is `margin`.
    recent: Values
    margin: Values
    threshold: Values
    direction: NDArray[np.int64]  # 1, 0 or -1.
    recent_days: NDArray[np.int64]


def compare(days: NDArray[np.int64], scores: Values, speech_s: Values) -> Comparison:
    """Takes at least BASELINE_DAYS counted days of one kind of speech: day numbers, rising."""
    weights = speech_s / (speech_s + _HALF_WEIGHT_S)
    baseline_weight = weights[:BASELINE_DAYS].sum()
    baseline = float(weights[:BASELINE_DAYS] @ scores[:BASELINE_DAYS] / baseline_weight)

    last = np.arange(len(days))
    after_break = np.diff(days, prepend=days[0]) > STALE_DAYS
    resumed = np.maximum.accumulate(np.where(after_break, last, BASELINE_DAYS))
    first = np.minimum(np.maximum(last + 1 - RECENT_DAYS, np.maximum(resumed, BASELINE_DAYS)), last)
    recent_days = np.where(last < BASELINE_DAYS, 0, last + 1 - first)
    recent_weight = np.where(recent_days >= FEWEST_RECENT_DAYS, _sums(weights, first), np.nan)
    recent = _sums(weights * scores, first) / recent_weight

    deviation, freedom = _variation(scores, weights, first)
    strict, lenient = (student_t(z, freedom) * deviation for z in (_Z_CHANGE, _Z_AFTER_A_STEP))
    spread = np.sqrt(1 / baseline_weight + 1 / recent_weight)
    # The weeks before the recent days are known better than the baseline, so show a step sooner.
    month, before = np.maximum(last + 1 - _STEP_DAYS, 0), np.maximum(first - 1, 0)
    month_weight = _sums(weights, month)[before]
    month_change = _sums(weights * scores, month)[before] / month_weight - baseline
    step = strict * np.sqrt(1 / month_weight + 1 / recent_weight)
    after_a_step = month_change * np.sign(recent - baseline) + step
    threshold = np.maximum(after_a_step.clip(lenient * spread, strict * spread), SMALLEST_CHANGE)

    def changed(sign: int) -> NDArray[np.bool_]:
        # One or two bad days move the mean, and are no decline.
        agreeing = _sums((sign * (scores - baseline) > SMALLEST_CHANGE / 2).astype(float), first)
        return _latched(sign * (recent - baseline) / threshold, 2 * agreeing > recent_days)

    day_margin = student_t(_Z_INTERVAL, freedom) * deviation
    settled = min(len(days), _VARIATION_DAYS) - 1
    return Comparison(
        baseline=baseline,
        baseline_margin=float(day_margin[settled] / np.sqrt(baseline_weight)),
        recent=recent,
        margin=day_margin / np.sqrt(recent_weight),
        threshold=threshold,
        direction=changed(1).astype(np.int64) - changed(-1),
        recent_days=recent_days,
    )


def student_t(z: float, freedom: Values) -> Values:
    """The quantile of t that matches the normal quantile `z` (Abramowitz and Stegun, 26.7.5).

    SciPy has it exactly, at a cost in memory that the monitor cannot pay.
    """
    first = (z**3 + z) / 4
    second = (5 * z**5 + 16 * z**3 + 3 * z) / 96
    third = (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384
    return z + first / freedom + second / freedom**2 + third / freedom**3


def _variation(scores: Values, weights: Values, first: NDArray[np.int64]) -> tuple[Values, Values]:
    """The deviation of a day of full weight, and its degrees of freedom.

    It comes from the steps between nearby days, which a slow decline hardly widens. Steps into
    the recent days are left out, or a sudden change would be taken for variation and hide itself.
    """
    end = np.arange(len(scores)) + 1
    total, steps = np.zeros(len(scores)), np.zeros(len(scores))
    for lag in _LAGS:
        squares = (scores[lag:] - scores[:-lag]) ** 2 / (1 / weights[lag:] + 1 / weights[:-lag])
        running = np.r_[np.zeros(lag + 1), np.cumsum(squares)]
        oldest, crossed = np.maximum(end - _VARIATION_DAYS, lag), np.minimum(first + lag, end)
        total += running[first] - running[oldest] + running[end] - running[crossed]
        steps += np.maximum(first - oldest, 0) + end - crossed
    freedom = _PRIOR_FREEDOM + _FREEDOM_PER_STEP * steps
    variance = (_PRIOR_FREEDOM * _PRIOR_DEVIATION**2 + _FREEDOM_PER_STEP * total) / freedom
    return np.sqrt(variance), freedom


def _sums(values: Values, first: NDArray[np.int64]) -> Values:
    """For each day, the sum from its `first` day to itself."""
    running = np.r_[0, np.cumsum(values)]
    return running[1:] - running[first]


def _latched(ratio: Values, allowed: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """True from where the ratio passes 1 until it falls to _RELEASE. No verdict changes nothing."""
    decisive = np.where((ratio > 1) & allowed | (ratio <= _RELEASE), np.arange(len(ratio)), 0)
    return ratio[np.maximum.accumulate(decisive)] > 1
