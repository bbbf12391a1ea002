"""How loud the listener is taken to hear a signal.

A level in dBFS is 10 log10 of the mean square, so a full-scale sine is at -3 dBFS.
`full_scale_db_spl` is the sound level at 0 dBFS: if a 94 dB SPL calibrator reads -20 dBFS, it is
114. Without it, the listener is taken to have set the volume to a comfortable level.
"""

import numpy as np
from numpy.typing import NDArray

from voxgauge.errors import SettingsError
from voxgauge.features import Floats
from voxgauge.hearing.loss import Audiogram

# A hearing network takes the frames of a signal on this scale, which is also Clarity's.
NETWORK_FULL_SCALE_DB_SPL = 100.0
FULL_SCALE_RANGE_DB_SPL = (40.0, 180.0)

_CONVERSATION_DB_SPL = 65.0
_COMFORT_PER_DB_OF_LOSS = 1 / 3
_BLOCK_SAMPLES = 1024
_ACTIVE_RANGE_DB = 20.0
_QUIETEST_POWER = 1e-20


def comfortable_db_spl(audiogram: Audiogram) -> float:
    """65 dB SPL, plus a third of the mean loss from 500 to 4000 Hz."""
    return _CONVERSATION_DB_SPL + _COMFORT_PER_DB_OF_LOSS * max(0.0, float(np.mean(audiogram[1:5])))


def block_powers(samples: Floats) -> Floats:
    """The power of each whole 64 ms, without any DC offset."""
    blocks = samples[: len(samples) // _BLOCK_SAMPLES * _BLOCK_SAMPLES].reshape(-1, _BLOCK_SAMPLES)
    return np.asarray(blocks.var(axis=1))


def active_dbfs(powers: NDArray[np.floating]) -> float:
    """The level of the blocks within 20 dB of the loudest, so that pauses do not lower it."""
    active = powers[powers >= powers.max() * 10 ** (-_ACTIVE_RANGE_DB / 10)]
    return float(10 * np.log10(max(float(active.mean()), _QUIETEST_POWER)))


def full_scale_for(samples: Floats, level_db_spl: float) -> float:
    """The `full_scale_db_spl` at which a whole signal is heard at this level."""
    return level_db_spl - active_dbfs(block_powers(samples))


def amplified(frames: Floats, gain_db: float) -> Floats:
    """The natural-log mel frames of the same signal, so much louder."""
    return frames + np.float32(gain_db * np.log(10) / 10)


def check_full_scale(full_scale_db_spl: float | None) -> None:
    low, high = FULL_SCALE_RANGE_DB_SPL
    if full_scale_db_spl is not None and not low <= full_scale_db_spl <= high:
        raise SettingsError(
            f"full_scale_db_spl is {full_scale_db_spl:g}; give the sound level at 0 dBFS,"
            f" from {low:g} to {high:g} dB SPL"
        )
