"""The Archimedes optimiser (AOA), and the improved one of Kure and Dhonde (IAOA)."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

# The paper gives only the first of these.
_C1, _C2, _C3, _C4 = 2.0, 6.0, 2.0, 0.5
_NEIGHBOURS = 10
_LEAST_ALPHA, _MOST_ALPHA = 0.3, 0.7


class TentMap:
    """A chaotic number in 0 to 1 for each place. Its peak follows the population's diversity."""

    def __init__(self, start: np.ndarray) -> None:
        self._values = start
        # At exactly a half, each turn would shift out one bit, until only zero was left.
        self.alpha = _MOST_ALPHA
        self._least, self._most = np.inf, 0.0

    def __call__(self) -> np.ndarray:
        values, alpha = self._values, self.alpha
        self._values = np.where(values < alpha, values / alpha, (1 - values) / (1 - alpha))
        return self._values

    def follow(self, positions: np.ndarray) -> None:
        diversity = np.linalg.norm(positions - positions.mean(axis=0), axis=1).mean()
        self._least, self._most = min(self._least, diversity), max(self._most, diversity)
        share = (diversity - self._least) / (self._most - self._least + 1e-12)
        self.alpha = _LEAST_ALPHA + (_MOST_ALPHA - _LEAST_ALPHA) * share


def maximise(
    fitness: Callable[[np.ndarray], np.ndarray],
    dimensions: int,
    rng: Generator,
    *,
    improved: bool,
    population: int,
    iterations: int,
) -> np.ndarray:
    """The best point found in the unit cube. `fitness` rates a whole population's rows at once."""
    shape = population, dimensions
    tent = TentMap(rng.random(shape))
    draw = tent if improved else lambda: rng.random(shape)
    positions, density, volume, acceleration = (draw() for _ in range(4))
    values = fitness(positions)
    for iteration in range(1, iterations + 1):
        best, progress = values.argmax(), iteration / iterations
        transfer, reach = np.exp(progress - 1), np.exp(1 - progress) - progress
        colliding = transfer <= 0.5
        density = density + rng.random((population, 1)) * (density[best] - density)
        volume = volume + rng.random((population, 1)) * (volume[best] - volume)
        other = rng.integers(population, size=population) if colliding else best
        acceleration = (density[other] + volume[other] * acceleration[other]) / (
            density * volume + 1e-12
        )
        acceleration = 0.9 * (acceleration - acceleration.min()) / (np.ptp(acceleration) + 1e-12)
        acceleration += 0.1
        if improved:
            tent.follow(positions)
        stride = draw() * acceleration * reach
        if colliding:
            moved = positions + _C1 * stride * (positions[other] - positions)
        else:
            direction = np.where(2 * rng.random((population, 1)) - _C4 <= 0.5, 1, -1)
            target = min(_C3 * transfer, 1) * positions[best]
            moved = positions[best] + direction * _C2 * stride * (target - positions)
            if improved:
                moved += rng.random((population, 1)) * (_neighbourhoods(positions) - positions)
        moved = moved.clip(0, 1)
        moved_values = fitness(moved)
        positions = np.where((moved_values > values)[:, None], moved, positions)
        values = np.maximum(moved_values, values)
    return np.asarray(positions[values.argmax()])


def _neighbourhoods(positions: np.ndarray) -> np.ndarray:
    """The mean of each object's nearest others."""
    products = positions @ positions.T
    nearest = np.argsort(np.diag(products) - 2 * products, axis=1)[:, 1 : _NEIGHBOURS + 1]
    return np.asarray(positions[nearest].mean(axis=1))
