"""Which scenes hold two talkers, so that only a reference could say which of them is wanted."""

import numpy as np
from numpy.typing import ArrayLike

from voxgauge.features import Floats

# So many voices blend into a babble, in which none could be taken for the target.
MANY_VOICES = 4
# A talker this far under the other could still be the one whose words are wanted.
_RIVAL_DB = 19.0
_NEGLIGIBLE_DB = 30.0


def label(voices: np.ndarray, snr_db: ArrayLike, enhanced: ArrayLike) -> Floats:
    """1 for one competing talker, 0 for none or many, and NaN where either answer would do.

    `voices` are those in each masker. An `enhanced` signal may have lost the competing talker.
    """
    none = (voices == 0) | (voices >= MANY_VOICES) | np.greater(snr_db, _NEGLIGIBLE_DB)
    one = (voices == 1) & np.less(snr_db, _RIVAL_DB) & np.logical_not(enhanced)
    return np.select([none, one], [0, 1], np.nan).astype(np.float32)
