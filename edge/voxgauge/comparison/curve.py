"""Fits logistic psychometric curves, many at a time. Scores here run from 0 to 1."""

import numpy as np
from msgspec import Struct

# How far a curve's floor and ceiling are expected to lie from 0 and 1, unless the data show more.
_PLATEAU_DEVIATION = 0.07
_LEAST_SCATTER = 0.01
_MOST_STEPS = 100
_WIDTH_RANGE = (0.01, 10.0)  # In half the range of the SNRs.


class Curve(Struct, frozen=True):
    middle_db: float
    width_db: float
    floor: float
    ceiling: float

    def at(self, snr_db: np.ndarray) -> np.ndarray:
        rise = _logistic((snr_db - self.middle_db) / self.width_db)
        return self.floor + (self.ceiling - self.floor) * rise


def fit(snrs_db: np.ndarray, counts: np.ndarray, means: np.ndarray, scatter: float) -> np.ndarray:
    """A row of `Curve`'s fields for each row of `counts` and `means`, by least squares.

    Those have a column for each of two or more SNRs, and rows that differ little from the first.
    `scatter` is the deviation of one trial's score.
    """
    centre, half = (snrs_db.max() + snrs_db.min()) / 2, np.ptp(snrs_db) / 2
    places = (snrs_db - centre) / half
    # Each is worth so many trials. The faint ones only keep a flat curve's steps finite.
    pull = (max(scatter, _LEAST_SCATTER) / _PLATEAU_DEVIATION) ** 2
    pulls = np.array([pull * 1e-4, pull * 1e-3, pull, pull])
    middles, widths = np.meshgrid(np.linspace(-1.5, 1.5, 31), np.geomspace(0.04, 2, 8))
    tried = _logistic((places - middles.reshape(-1, 1)) / widths.reshape(-1, 1))
    best = ((tried - means[0]) ** 2 @ counts[0]).argmin()
    start = np.array([[middles.flat[best], np.log(widths.flat[best]), 0, 1]])
    whole = _descend(start, places, counts[:1], means[:1], pulls)
    rows = _descend(whole.repeat(len(counts), axis=0), places, counts, means, pulls)
    return np.column_stack([centre + half * rows[:, 0], half * np.exp(rows[:, 1]), rows[:, 2:]])


def crossings(curves: np.ndarray, score: float) -> np.ndarray:
    """The SNR at which each row of `fit` rises through `score`, or NaN."""
    middle, width, floor, ceiling = curves.T
    crosses = (floor < score) & (score < ceiling)
    odds = np.divide(score - floor, ceiling - score, np.full(len(curves), np.nan), where=crosses)
    return np.asarray(middle + width * np.log(odds))


def _logistic(values: np.ndarray) -> np.ndarray:
    return np.asarray((1 + np.tanh(values / 2)) / 2)


def _descend(
    rows: np.ndarray, places: np.ndarray, counts: np.ndarray, means: np.ndarray, pulls: np.ndarray
) -> np.ndarray:
    """Levenberg and Marquardt's steps. A row is the middle, log width, floor and ceiling."""
    usual = np.array([0, np.log(0.3), 0, 1])

    def examine(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        middle, log_width, floor, ceiling = rows.T[:, :, None]
        scaled = (places - middle) / np.exp(log_width)
        rise = _logistic(scaled)
        slope = (ceiling - floor) * rise * (1 - rise)
        errors = means - floor - (ceiling - floor) * rise
        gradients = np.stack([-slope / np.exp(log_width), -slope * scaled, 1 - rise, rise], axis=1)
        return np.vecdot(counts, errors**2) + (rows - usual) ** 2 @ pulls, errors, gradients

    damping = np.full(len(rows), 1e-3)
    for _ in range(_MOST_STEPS):
        costs, errors, gradients = examine(rows)
        weighted = gradients * counts[:, None]
        matrices = (weighted @ gradients.mT + np.diag(pulls)) * (
            1 + damping[:, None, None] * np.eye(4)
        )
        wanted = np.vecdot(weighted, errors[:, None]) - pulls * (rows - usual)
        moved = rows + np.linalg.solve(matrices, wanted[..., None])[..., 0].clip(-1, 1)
        moved[:, 1] = moved[:, 1].clip(*np.log(_WIDTH_RANGE))
        better, settled = examine(moved)[0] <= costs, np.abs(moved - rows).max() < 1e-6
        rows = np.where(better[:, None], moved, rows)
        damping = np.where(better, damping / 5, damping * 10).clip(1e-9, 1e9)
        if settled:
            break
    return rows
