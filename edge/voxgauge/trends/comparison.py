"""Compares each day's recent speech with the first days. Days are the unit: windows overlap."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from voxgauge.trends.variation import Days, Indices, Values, Variation, student_t

Flags = NDArray[np.bool_]

BASELINE_DAYS = 7
RECENT_DAYS = 5
FEWEST_RECENT_DAYS = 3  # Straight after the baseline. A visit needs no others.
VISIT_GAP_DAYS = 5  # Days this far apart are separate visits.
STALE_DAYS = 14
Z_INTERVAL = 1.96
_SPACINGS = (1, 7, 30)  # The days between recordings for which a rule gives its strictness.
_BASELINE_WITHIN_DAYS = 14
_RECENT_WITHIN_DAYS = 7
_EARLY_DAYS = (BASELINE_DAYS, 30)
_EARLY_VISITS = (2, 3, BASELINE_DAYS)
_LEAST_WEIGHT = 1 / 3
_AGES = range(RECENT_DAYS)
# Most of the days must each be this part of the way to the threshold.
_AGREEMENT = 0.7
# One odd visit is likelier than the normal curve says, so one or two must be further out.
_PER_LACKING_DAY = 0.4
# A change from the early days must also show against the baseline, at this lenient level.
_Z_FLOOR = 0.7
_Z_SLOPE = (4.2, 4.0, 4.8)
_SLOPE_DAYS = range(6, 21)  # The length of a course of therapy, in counted days.
_Z_SUSPECTED = 2.58
# A direction holds until the change is down to this part of the floor, so it cannot flicker.
_RELEASE = 0.7


class Comparison(Struct, frozen=True, kw_only=True):
    """Arrays have a value for each day, from what was known on that day.

    A margin is half of a 95% interval. Only days that are `judged` have a verdict.
    """

    variation: Variation
    baseline_days: int
    baseline: Values  # One value.
    baseline_margin: Values  # One value.
    judged: Flags
    recent: Values
    recent_days: Indices
    margin: Values
    change_margin: Values
    threshold: Values
    direction: Indices  # 1, 0 or -1.
    thin: Flags  # The recent days hold too little speech to be called stable.
    suspected: Flags  # No direction yet, but too far from the baseline to be called stable.


def compare(days: Days) -> Comparison:
    numbers, values, rule = days.numbers, days.values, days.rule
    length = _baseline_length(days)
    start, based = np.array([0]), np.array([length])
    baseline, baseline_uncertainty = days.mean(start, based), days.uncertainty(start, based)
    scale = np.abs(baseline) if rule.relative else np.ones(1)
    variation, smallest = Variation(days, rule.usual_spread * scale), rule.smallest_change * scale

    end = np.arange(len(numbers)) + 1
    earliest = np.minimum(length, end - 1)
    first = np.maximum(recent_start(numbers), earliest)
    waited = numbers - numbers[length - 1] >= VISIT_GAP_DAYS
    judged = waited | (end - length >= FEWEST_RECENT_DAYS)
    recent, uncertainty = days.mean(first, end), days.uncertainty(first, end)
    side = np.where(recent > baseline, 1, -1)
    size = np.abs(recent - baseline)
    spread = np.sqrt(baseline_uncertainty + uncertainty)
    deviation, freedom = variation.before(first)
    floor = np.maximum(student_t(_Z_FLOOR, freedom) * deviation * spread, smallest)
    gaps = _usual_gaps(numbers)
    strictness, slope_strictness = (
        np.interp(gaps, _SPACINGS, z) for z in (rule.strictness, _Z_SLOPE)
    )
    away = [side * (values[..., np.maximum(end - 1 - ago, 0)] - baseline) for ago in _AGES]

    def most_beyond(first: Indices, distance: Values) -> Flags:
        """One or two bad days move the mean, and are no decline."""
        count = sum((away[ago] > distance) & (ago < end - first) for ago in _AGES)
        return np.asarray(2 * count > end - first)

    def needed(first: Indices, *, to_suspect: bool = False) -> Values:
        """How far from the baseline the mean of the days from `first` must be."""
        z, lengths = (_Z_SUSPECTED, _EARLY_VISITS) if to_suspect else (strictness, _EARLY_DAYS)
        deviation, freedom = (variation.before if to_suspect else variation.for_a_verdict)(first)
        lacking_days = np.maximum(FEWEST_RECENT_DAYS - (end - first), 0)
        strict = student_t(z + _PER_LACKING_DAY * lacking_days, freedom) * deviation
        own, found = days.uncertainty(first, end), []
        # The first days are known better than a baseline of one visit, and the first month better.
        for most in lengths:
            early = np.clip(first, 1, most)
            offset = side * (days.mean(start, early) - baseline)
            found.append(offset + strict * np.sqrt(days.uncertainty(start, early) + own))
        return np.asarray(np.min(found, axis=0))

    threshold = np.maximum(needed(first), floor)
    agreed = most_beyond(first, _AGREEMENT * threshold)
    for count in range(2, FEWEST_RECENT_DAYS + 1):
        # A visit needs less if the one or two before it had moved the same way.
        wider = np.minimum(np.maximum(end - count, earliest), first)
        if (wider < first).any():
            wanted = needed(wider)
            lacking = wanted - side * (days.mean(wider, end) - baseline)
            together = size + lacking * days.weight(wider, end) / days.weight(first, end)
            helps = (wider < first) & most_beyond(wider, _AGREEMENT * wanted)
            threshold = np.where(helps, np.clip(together, floor, threshold), threshold)
            agreed |= helps

    # A steady course may be slow enough that no few days stand out from those before them.
    slope, slope_uncertainty = days.slope(start, end)
    slope_error = variation.for_a_verdict(first)[0] * np.sqrt(slope_uncertainty)
    steep = student_t(slope_strictness, freedom) * slope_error
    latest = np.minimum(np.maximum(end - FEWEST_RECENT_DAYS, earliest), first)
    drifted = (side * slope > steep) & np.isin(end, _SLOPE_DAYS) & most_beyond(latest, smallest)
    threshold, agreed = np.where(drifted, floor, threshold), agreed | drifted

    called, kept = judged & agreed & (size > threshold), size > _RELEASE * floor
    rising, falling = (_held(called & (side == sign), kept & (side == sign)) for sign in (1, -1))
    far = size > np.maximum(student_t(_Z_SUSPECTED, freedom) * deviation * spread, smallest)
    far &= most_beyond(first, smallest)
    far |= np.minimum(*away[:2]) > threshold  # Two days in a row.
    if (latest < first).any():
        # One visit against one is too unsure to doubt much. The last few against the first few can.
        wanted = np.maximum(needed(latest, to_suspect=True), smallest)
        lasting = (side * (days.mean(latest, end) - baseline) > wanted) & (size > smallest)
        far |= (latest < first) & lasting & most_beyond(latest, smallest)
    day_margin = student_t(Z_INTERVAL, freedom) * deviation
    return Comparison(
        variation=variation,
        baseline_days=length,
        baseline=baseline,
        baseline_margin=day_margin[..., -1:] * np.sqrt(baseline_uncertainty),
        judged=judged,
        recent=recent,
        recent_days=end - first,
        margin=day_margin * np.sqrt(uncertainty),
        change_margin=day_margin * spread,
        threshold=threshold,
        direction=rising.astype(np.int64) - falling,
        thin=days.weight(first, end) < _LEAST_WEIGHT,
        suspected=judged & far & ~rising & ~falling,
    )


def recent_start(numbers: Indices) -> Indices:
    """For each day, the index of the first of the recent days that end with it."""
    within = np.searchsorted(numbers, numbers - _RECENT_WITHIN_DAYS, side="right")
    return np.maximum(within, np.arange(len(numbers)) + 1 - RECENT_DAYS)


def lapse_days(numbers: Indices) -> int:
    """How long after the last of these days they still speak for the present."""
    return int(np.clip(2 * _usual_gaps(numbers[-5:])[-1] + 7, STALE_DAYS, 100))


def _usual_gaps(numbers: Indices) -> Values:
    """For each day, the mean of up to four gaps that led to it."""
    index = np.arange(len(numbers))
    earlier = np.maximum(index - 4, 0)
    return (numbers - numbers[earlier]) / np.maximum(index - earlier, 1)


def _baseline_length(days: Days) -> int:
    """The first week of practice, or the first visit. A few seconds of speech are not enough."""
    numbers = days.numbers[:BASELINE_DAYS]
    for index in range(1, len(numbers)):
        visit = numbers[index] - numbers[index - 1] >= VISIT_GAP_DAYS
        late = numbers[index] - numbers[0] >= _BASELINE_WITHIN_DAYS
        if (visit or late) and days.weights[:index].sum() >= _LEAST_WEIGHT:
            return index
    return len(numbers)


def _held(called: Flags, kept: Flags) -> Flags:
    """True from each day that is `called` for as long as the days are `kept`."""
    decisive = np.where(called | ~kept, np.arange(called.shape[-1]), 0)
    return np.take_along_axis(called, np.maximum.accumulate(decisive, axis=-1), axis=-1)
