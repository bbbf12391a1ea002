"""Where in time and frequency a signal still moves with a clean voice.

HASPI is one number for a sentence. This map says what that number was made from, so the network
learns from far fewer sentences when it must also predict it.
"""

from functools import cache

import numpy as np
import torch
from scipy import ndimage

from voxgauge_train.hearing.streaming.network import LEVEL_BANDS, TOKENS, WINDOW_FRAMES
from voxgauge_train.hearing.streaming.table import on_device

# About the range between a sentence's peaks and a normal ear's threshold.
_RANGE_NATS = 12.0
# In frames. The first two keep the modulations of syllables, which HASPI weighs most.
_FINE, _COARSE, _NEIGHBOURHOOD = 1.6, 6.4, 4.8
_STILL = 0.05


def fidelity(frames: torch.Tensor, clean: torch.Tensor) -> torch.Tensor:
    """From -1 to 1, for each token and level band of some windows. It is 0 without a voice."""
    band_pass, neighbourhoods = _filters()

    def modulations(rows: torch.Tensor, group: int) -> torch.Tensor:
        levels = rows.unflatten(2, (-1, group))[:, :, :LEVEL_BANDS].logsumexp(3)
        return band_pass @ (levels - levels.amax(1, keepdim=True)).clamp(min=-_RANGE_NATS)

    heard, wanted = modulations(frames, 4), modulations(clean, 2)
    shared = neighbourhoods @ (2 * wanted * heard)
    return shared / (neighbourhoods @ (wanted**2 + heard**2) + _STILL)


@cache
def _filters() -> tuple[torch.Tensor, torch.Tensor]:
    fine, coarse, near = (
        ndimage.gaussian_filter1d(np.eye(WINDOW_FRAMES), width, axis=0)
        for width in (_FINE, _COARSE, _NEIGHBOURHOOD)
    )
    return on_device(fine - coarse), on_device(near.reshape(TOKENS, -1, WINDOW_FRAMES).mean(axis=1))
