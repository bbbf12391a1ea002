"""Makes real speech worse in articulation and timing, by a method that training does not use."""

import numpy as np
from scipy import ndimage, signal

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge_train.evaluation.validity.pace import lengthened

LEVELS = (0.0, 0.25, 0.5, 0.75, 1.0)
_STFT = signal.ShortTimeFFT(signal.windows.hann(384, sym=False), 96, SAMPLE_RATE)
_SMEAR_S = 0.04
_SLOWING = 0.7


def slurred(samples: Floats, level: float) -> np.ndarray:
    """Smear each band's envelope over time, then slow the speech with Praat's overlap-add.

    At level 1 the smear's deviation is 40 ms, and the speech takes 1.7 times as long.
    """
    if not level:
        return samples
    spectra = _STFT.stft(samples)
    envelope = np.sqrt(ndimage.uniform_filter1d(np.abs(spectra) ** 2, 7, axis=0).clip(1e-12))
    smeared = ndimage.gaussian_filter1d(envelope**0.5, level * _SMEAR_S / _STFT.delta_t, axis=1)
    blurred = _STFT.istft(spectra * smeared**2 / envelope, k1=len(samples))
    return lengthened(blurred, 1 + level * _SLOWING)
