"""The second of audio that is described."""

import numpy as np
from numpy.typing import NDArray

from voxgauge.features import SAMPLE_RATE, STEP_SAMPLES, Floats
from voxgauge.voice.frames import FRAMES_PER_STEP

CLIP_STEPS = 16
CLIP_SAMPLES = CLIP_STEPS * STEP_SAMPLES
FRAMES = CLIP_STEPS * FRAMES_PER_STEP
FRAME_SAMPLES = CLIP_SAMPLES // FRAMES
FRAMES_PER_S = SAMPLE_RATE / FRAME_SAMPLES


def latest_speech(window: Floats, spoken: NDArray[np.bool_]) -> Floats:
    """The second that ends just after the last speech, given a row and a flag for each step."""
    end = min(int(np.flatnonzero(spoken)[-1]) + 2, len(window))
    clip = window[max(end - CLIP_STEPS, 0) : end].ravel()
    return np.pad(clip, (CLIP_SAMPLES - len(clip), 0))
