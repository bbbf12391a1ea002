"""HASPI from pyclarity's own function, which the faster labeller is held to."""

import numpy as np
from clarity.evaluator.haspi import haspi_v2
from clarity.utils.audiogram import Audiogram

from voxgauge.hearing import FREQUENCIES_HZ


def pyclarity_haspi(reference, processed, audiogram, full_scale_db_spl):
    """The score and its ten correlations. A reference of unit power is at 65 dB SPL."""
    heard = processed.astype(float) * 10 ** ((full_scale_db_spl - 65) / 20)
    listener = Audiogram(np.array(audiogram), np.array(FREQUENCIES_HZ))
    return haspi_v2(reference.astype(float), 16_000, heard, 16_000, listener, 65)
