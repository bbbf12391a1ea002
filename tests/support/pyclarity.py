"""HASPI, HASQI and MBSTOI from pyclarity's own functions, which the faster ones are held to.

A reference of unit power is at 65 dB SPL.
"""

import numpy as np
from clarity.evaluator.haspi import haspi_v2
from clarity.evaluator.hasqi import hasqi_v2
from clarity.evaluator.mbstoi import mbstoi
from clarity.utils.audiogram import Audiogram

from voxgauge.hearing import FREQUENCIES_HZ


def _arguments(reference, processed, audiogram, full_scale_db_spl, rate):
    heard = processed.astype(float) * 10 ** ((full_scale_db_spl - 65) / 20)
    listener = Audiogram(np.array(audiogram), np.array(FREQUENCIES_HZ))
    return reference.astype(float), rate, heard, rate, listener


def pyclarity_haspi(reference, processed, audiogram, full_scale_db_spl, rate=16_000):
    """The score and its ten correlations."""
    return haspi_v2(*_arguments(reference, processed, audiogram, full_scale_db_spl, rate), 65)


def pyclarity_hasqi(reference, processed, audiogram, full_scale_db_spl, rate=16_000):
    return hasqi_v2(*_arguments(reference, processed, audiogram, full_scale_db_spl, rate), 1, 65)[0]


def pyclarity_mbstoi(reference, processed, rate=16_000):
    """Both are shaped (2, samples)."""
    return mbstoi(*reference.astype(float), *processed.astype(float), rate)
