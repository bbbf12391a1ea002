"""Where in time and frequency a signal still moves with its clean reference.

HASPI is one number for a sentence. This map says what that number was made from, so the network
learns from far fewer sentences when it must also predict it.
"""

import numpy as np
from scipy import ndimage

from voxgauge.features import Floats
from voxgauge_train.hearing.examples import Example, coarse_frames

# About the range between a sentence's peaks and a normal ear's threshold.
_RANGE_NATS = 12.0
# In frames of 16 ms. The first two keep the modulations of syllables, which HASPI weighs most.
_FINE, _COARSE, _NEIGHBOURHOOD = 1.0, 4.0, 3.0
_STILL = 0.05


def fidelity(example: Example) -> Floats:
    """From -1 to 1, shaped like `example.clean`. It is 0 where there is no target."""
    if np.isnan(example.clean).any():
        return np.zeros(example.clean.shape, np.float32)
    clean = _modulations(example.clean.astype(np.float32))
    heard = _modulations(coarse_frames(example.samples.astype(np.float32)))
    shared, total = (
        ndimage.gaussian_filter1d(each, _NEIGHBOURHOOD, axis=0)
        for each in (2 * clean * heard, clean**2 + heard**2)
    )
    return np.asarray(shared / (total + _STILL))


def _modulations(frames: Floats) -> Floats:
    levels = np.maximum(frames, frames.max(axis=0) - _RANGE_NATS)
    fine, coarse = (ndimage.gaussian_filter1d(levels, width, axis=0) for width in (_FINE, _COARSE))
    return np.asarray(fine - coarse)
