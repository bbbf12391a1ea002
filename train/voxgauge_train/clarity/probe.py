"""The direction in the encoder's space that follows impairment and not the surroundings."""

from collections.abc import Sequence

import numpy as np

from voxgauge_train.corpora import Clip

# What a difference between two hearings of one window costs, beside an equal error.
_AGREEMENT = 8.0
_RIDGE = 0.1
# Speech that skipped the vocoder is all healthy, so much of it would make realism a sign of health.
_RECORDED_WEIGHT = 0.3
# Healthy sentences sit under the top of the scale, so that a first decline is not cut off.
_HEALTHY, _FULLY_IMPAIRED = 0.88, 0.03


def fit_probe(
    means: np.ndarray, clips: Sequence[Clip], spoken_share: np.ndarray
) -> tuple[np.ndarray, float]:
    """Weights and bias, from windows shaped (pairs, clear or degraded, values)."""
    impairment = np.array([1 - float(clip.extra["score"]) / 100 for clip in clips])
    vocoded = np.array([clip.extra["origin"] == "vocoded" for clip in clips])
    sentence = np.array([clip.prompt_kind == "sentence" for clip in clips])
    evidence = np.minimum(2 * spoken_share, 1)
    weight = evidence * np.where(vocoded, 1, _RECORDED_WEIGHT)
    weight /= weight.sum()

    shared, change = means.mean(axis=1), means[:, 1] - means[:, 0]
    shared = shared - weight @ shared
    direction = np.linalg.solve(
        (shared.T * weight) @ shared
        + _AGREEMENT * (change.T * evidence / evidence.sum()) @ change
        + _RIDGE * np.eye(means.shape[2]),
        (weight * impairment) @ shared,
    )
    # The penalties shrink the answers toward their mean. This undoes it.
    anchors = vocoded & sentence
    slope, healthy = np.polyfit(impairment[anchors], means[anchors, 0] @ direction, 1)
    scale = (_FULLY_IMPAIRED - _HEALTHY) / slope
    return direction * scale, float(_HEALTHY - healthy * scale)
