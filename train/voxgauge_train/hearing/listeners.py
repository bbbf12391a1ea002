"""Draws the listeners for whom a scene is scored."""

import numpy as np
from numpy.random import Generator

from voxgauge.hearing.level import comfortable_db_spl
from voxgauge.hearing.loss import GRADES, Audiogram


def draw_audiograms(rng: Generator) -> list[Audiogram]:
    return [_audiogram(rng) for _ in range(2)]


def draw_levels_db_spl(audiograms: list[Audiogram], rng: Generator) -> list[float]:
    """The first listener, to whom an aid is fitted, hears it at a comfortable level."""
    return [comfortable_db_spl(audiograms[0]), rng.triangular(25, 70, 110)]


def _audiogram(rng: Generator) -> Audiogram:
    """One of the grades, or a flat, sloping or uneven loss of up to about 85 dB."""
    if rng.random() < 0.6:
        return list(GRADES.values())[rng.integers(len(GRADES))]
    slope = np.linspace(0, 1, 6) ** rng.uniform(0.6, 2.5) * rng.uniform(-12, 60)
    thresholds = rng.triangular(-5, 10, 65) + slope + rng.normal(0, 5, 6)
    return tuple(thresholds.clip(0, 95).round().tolist())
