"""What a trial leaves, and the figures of several trials together."""

from collections.abc import Sequence
from statistics import fmean, stdev

import numpy as np
from msgspec import Struct

from voxgauge_train.evaluation.bootstrap import resampled_span
from voxgauge_train.papers.experiments.plan import Protocol
from voxgauge_train.papers.fitting.run_folder import Epoch

_RESAMPLES = 2000


class Outcome(Struct, frozen=True, kw_only=True):
    format: int = 1
    setup_digest: str
    seed: int
    # For each test clip: the take or speaker that was held out, its class, and the answer.
    units: list[str]
    truth: list[int]
    predicted: list[int]
    parameters: int
    training_cpu_s: float
    testing_cpu_s: float
    history: list[Epoch] = []
    fitness: float | None = None


class Row(Struct, frozen=True, kw_only=True):
    """One variant under one protocol, with the test clips of all its trials pooled."""

    variant: str
    protocol: Protocol
    trials: int
    labels: tuple[str, ...]
    confusion: list[list[int]]  # A row for each true class.
    accuracy: float
    interval: tuple[float, float]  # 95%, from resampling the takes or speakers held out.
    seed_deviation: float | None
    balanced_accuracy: float
    largest_class: float  # The accuracy of always answering with it.
    classes: dict[str, dict[str, float]]  # Accuracy, precision, recall and F1 against the rest.
    fitness: float | None
    fitness_deviation: float | None
    parameters: int
    training_cpu_s: float  # Of one trial.
    testing_cpu_ms: float  # Of one clip.


def pooled(
    variant: str, protocol: Protocol, labels: tuple[str, ...], outcomes: Sequence[Outcome]
) -> Row:
    units, truth, predicted = (
        np.concatenate([getattr(outcome, field) for outcome in outcomes])
        for field in ("units", "truth", "predicted")
    )
    seeds = np.concatenate([[outcome.seed] * len(outcome.truth) for outcome in outcomes])
    right = truth == predicted
    confusion = np.zeros((len(labels), len(labels)), int)
    np.add.at(confusion, (truth, predicted), 1)
    classes = {
        label: _against_the_rest(truth == place, predicted == place)
        for place, label in enumerate(labels)
        if place in truth
    }
    fitnesses = [outcome.fitness for outcome in outcomes if outcome.fitness is not None]
    return Row(
        variant=variant,
        protocol=protocol,
        trials=len(outcomes),
        labels=labels,
        confusion=confusion.tolist(),
        accuracy=float(right.mean()),
        interval=_interval(units, right),
        seed_deviation=_deviation([right[seeds == seed].mean() for seed in np.unique(seeds)]),
        balanced_accuracy=fmean(figures["recall"] for figures in classes.values()),
        largest_class=float(confusion.sum(axis=1).max() / len(truth)),
        classes=classes,
        fitness=fmean(fitnesses) if fitnesses else None,
        fitness_deviation=_deviation(fitnesses),
        parameters=outcomes[0].parameters,
        training_cpu_s=fmean(outcome.training_cpu_s for outcome in outcomes),
        testing_cpu_ms=1000 * sum(outcome.testing_cpu_s for outcome in outcomes) / len(truth),
    )


def _against_the_rest(actual: np.ndarray, answered: np.ndarray) -> dict[str, float]:
    hits = (actual & answered).sum()
    return {
        "accuracy": float((actual == answered).mean()),
        "precision": float(hits / max(answered.sum(), 1)),
        "recall": float(hits / actual.sum()),
        "f1": float(2 * hits / (actual.sum() + answered.sum())),
    }


def _interval(units: np.ndarray, right: np.ndarray) -> tuple[float, float]:
    """One speaker's clips are not independent, so whole units are drawn."""
    _, numbers = np.unique(units, return_inverse=True)
    hits, totals = np.bincount(numbers, right), np.bincount(numbers)
    span = resampled_span(
        lambda drawn: hits[drawn].sum() / totals[drawn].sum(), len(totals), _RESAMPLES
    )
    assert span is not None
    return span


def _deviation(values: Sequence[float]) -> float | None:
    return stdev(map(float, values)) if len(values) > 1 else None
