"""Chooses descriptors, and their scaling, from training examples."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from voxgauge.features import Floats
from voxgauge_train.papers.dbgnet.archimedes import maximise
from voxgauge_train.papers.dbgnet.fitness import Fitness
from voxgauge_train.papers.recipe import DescriptorPlan


@dataclass(frozen=True)
class Selection:
    places: NDArray[np.intp]  # In `voxgauge.descriptors.NAMES`, rising.
    mean: Floats
    deviation: Floats
    fitness: float

    def standard(self, rows: Floats) -> Floats:
        return (rows[:, self.places] - self.mean) / self.deviation


def scaling(rows: Floats) -> tuple[Floats, Floats]:
    return rows.mean(axis=0), np.maximum(rows.std(axis=0), np.float32(1e-4))


def select(rows: Floats, classes: NDArray[np.intp], plan: DescriptorPlan, seed: int) -> Selection:
    """Every method gives each descriptor a priority, and the highest are kept."""
    rng, width = np.random.default_rng(seed), rows.shape[1]
    mean, deviation = scaling(rows)
    fitness = Fitness((rows - mean) / deviation, classes)

    def highest(priorities: np.ndarray) -> NDArray[np.intp]:
        return np.argpartition(priorities, -plan.count, axis=-1)[..., -plan.count :]

    if plan.selection == "filter":
        priorities = fitness.separation
    elif plan.selection == "random" or plan.count == width:
        priorities = np.asarray(rng.random(width))
    else:
        priorities = maximise(
            lambda positions: fitness(highest(positions)),
            width,
            rng,
            improved=plan.selection == "iaoa",
            population=plan.population,
            iterations=plan.iterations,
        )
    places = np.sort(highest(priorities))
    return Selection(places, mean[places], deviation[places], float(fitness(places[None])[0]))
