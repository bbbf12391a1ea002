"""A fixed weighting that gives cepstra similar ranges, with no parameters to fit."""

import numpy as np

from voxgauge.features import Floats, FrontEnd


def feature_scale(front_end: FrontEnd) -> Floats:
    """Cepstra shrink with their order, and in int8 the first would leave the last a few levels."""
    if front_end.cepstra is None:
        return np.ones(front_end.width, np.float32)
    return np.float32(0.4) * np.sqrt(np.arange(1, front_end.width + 1, dtype=np.float32))
