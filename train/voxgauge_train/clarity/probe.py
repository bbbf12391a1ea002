"""The direction in the encoder's space that follows impairment and not the surroundings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxgauge_train.data.corpora import Clip

# Beside an equal error: the cost of a difference between two hearings of one window, and of a
# difference that a whole group of them shares. Only the second survives averaging over a session.
_AGREEMENT, _GROUP_AGREEMENT = 1.0, 8.0
_GROUP_IMPAIRMENTS, _GROUP_SNRS_DB = (0.01, 0.5), (10, 22)
_RIDGE = 0.6
_OTHER_KIND_WEIGHT = 0.1
# Speech that skipped the vocoder is all healthy, so much of it would make realism a sign of health.
_RECORDED_WEIGHT = 0.3
# Where vocoded speech lands. Fluent natural speech lies about 0.1 higher, and still under the top
# of the scale, so that a first decline is not cut off.
_HEALTHY, _FULLY_IMPAIRED = 0.8, 0.2


@dataclass(frozen=True)
class Probe:
    weights: np.ndarray
    bias: float


def fit_probe(
    means: np.ndarray, truth: np.ndarray, clips: Sequence[Clip], prompt_kind: str
) -> Probe:
    """For one kind of prompt, from windows shaped (pairs, clear or degraded, values)."""
    impairment = np.array([1 - float(clip.extra["score"]) / 100 for clip in clips])
    vocoded = np.array([clip.extra["origin"] == "vocoded" for clip in clips])
    own = np.array([clip.prompt_kind == prompt_kind for clip in clips])
    evidence = np.minimum(2 * truth["speaking"].mean(axis=1), 1)
    evidence *= np.where(own, 1, _OTHER_KIND_WEIGHT)
    weight = evidence * np.where(vocoded, 1, _RECORDED_WEIGHT)
    weight /= weight.sum()

    shared, change = means.mean(axis=1), means[:, 1] - means[:, 0]
    shared = shared - weight @ shared
    group = np.digitize(impairment, _GROUP_IMPAIRMENTS) * (len(_GROUP_SNRS_DB) + 1)
    group += np.digitize(truth["snr_db"][:, 1], _GROUP_SNRS_DB)
    drifts = np.stack([change[own & (group == g)].mean(axis=0) for g in np.unique(group[own])])
    direction = np.linalg.solve(
        (shared.T * weight) @ shared
        + _AGREEMENT * (change.T * evidence / evidence.sum()) @ change
        + _GROUP_AGREEMENT * drifts.T @ drifts / len(drifts)
        + _RIDGE * np.eye(means.shape[2]),
        (weight * impairment) @ shared,
    )
    # The penalties shrink the answers toward their mean. This undoes it.
    anchors = vocoded & own
    slope, healthy = np.polyfit(impairment[anchors], means[anchors, 0] @ direction, 1)
    scale = (_FULLY_IMPAIRED - _HEALTHY) / slope
    return Probe(direction * scale, float(_HEALTHY - healthy * scale))
