"""Steps that need the whole clip. They are for experiments, since a stream cannot take them."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from voxgauge.features import Floats
from voxgauge_train.data.activity import FRAME_SAMPLES
from voxgauge_train.papers.recipe import Preprocessing

# Weak consonants and echoes reach beyond what a level finds.
_MARGIN_FRAMES = 12
_SHORTEST_PAUSE_FRAMES = 16


def preprocessed(
    samples: Floats, active: NDArray[np.bool_], steps: Collection[Preprocessing]
) -> tuple[Floats, NDArray[np.bool_]]:
    """The clip, and a flag for each 16 ms that is to be treated as speech."""
    frames = samples[: len(active) * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)
    if "non_speech" in steps:
        frames = frames[~ndimage.maximum_filter1d(active, 2 * _MARGIN_FRAMES + 1)]
        active = np.full(len(frames), len(frames) >= _SHORTEST_PAUSE_FRAMES and frames.any())
    if not active.any():
        return frames.ravel(), active
    if "trim" in steps:
        first, last = np.flatnonzero(active)[[0, -1]]
        frames, active = frames[first : last + 1], active[first : last + 1]
    if "normalise" in steps:
        frames = (frames - frames.mean()) / frames.std()
    return frames.ravel(), active
