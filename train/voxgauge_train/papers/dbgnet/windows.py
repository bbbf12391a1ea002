"""Describes seconds of a clip that lie where the runtime's would."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from voxgauge.descriptors import CLIP_SAMPLES, describe
from voxgauge.features import Floats
from voxgauge_train.data.activity import FRAME_SAMPLES

# The runtime waits for this much speech, unless the word ends sooner.
_ENOUGH_FRAMES = 50
# The gate's idea of where speech ends differs from ours.
_EARLY_FRAMES, _LATE_FRAMES = 3, 14


def described_seconds(
    samples: Floats, active: NDArray[np.bool_], count: int, rng: Generator
) -> Floats:
    """`count` rows, spread over the speech that `active` marks."""
    speech = np.flatnonzero(active)
    tail = np.arange(speech[-1] - _EARLY_FRAMES, speech[-1] + _LATE_FRAMES)
    ends = np.union1d(speech[speech >= speech[0] + _ENOUGH_FRAMES], tail[tail > speech[0]])
    chosen = ends[((np.arange(count) + rng.random(count)) / count * len(ends)).astype(int)]
    padded = np.pad(samples, (CLIP_SAMPLES, _LATE_FRAMES * FRAME_SAMPLES))
    return np.stack([describe(padded[end * FRAME_SAMPLES :][:CLIP_SAMPLES]) for end in chosen])
