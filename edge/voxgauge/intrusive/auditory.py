"""The model of a normal or impaired ear that HASPI and HASQI share (Kates, 2013)."""

from dataclasses import dataclass

import numpy as np
from scipy import fft, signal

from voxgauge.features import Floats
from voxgauge.hearing.loss import FREQUENCIES_HZ, Audiogram
from voxgauge.intrusive import cochlea
from voxgauge.intrusive.cochlea import BANDS, DECIMATION, RATE

REFERENCE_DB_SPL = 65.0
AUDIBLE_DB = 2.5
LONGEST_LAG = RATE // 10  # Of one band behind or ahead of the reference's.

_EAR_Q, _NARROWEST_HZ = 9.26449, 24.7
_ERB_HZ = np.geomspace(80 / _EAR_Q + _NARROWEST_HZ, 8000 / _EAR_Q + _NARROWEST_HZ, BANDS)
CENTRES_HZ = (_ERB_HZ - _NARROWEST_HZ) * _EAR_Q
_HEALTHY_RATIOS = np.linspace(1.25, 3.5, BANDS)
_COSINES = np.cos(np.outer(np.arange(BANDS), np.arange(1, 6)) * np.pi / (BANDS - 1))
CEPSTRAL_BASIS = (_COSINES / np.linalg.norm(_COSINES, axis=0)).astype(np.float32)
_MIDDLE_EAR = np.vstack(
    [
        signal.butter(1, 5000, fs=RATE, output="sos"),
        signal.butter(2, 350, "high", fs=RATE, output="sos"),
    ]
)
_SILENCE_UNDER_PEAK = 1e-3
_DISPERSION = RATE // 500  # The indices delay a processed signal by 2 ms.
_NOT_WANTED = np.empty((0, BANDS), np.float32)


@dataclass(frozen=True)
class Heard:
    """What an ear makes of a signal. The arrays have a column for each band."""

    levels: Floats  # Decibels above threshold, at each sample.
    envelope: Floats  # Linear, compressed and decimated.
    widths: np.ndarray  # Of the filters, in normal bandwidths.
    # These three are empty unless the waveforms were asked for.
    motion: Floats  # Of the basilar membrane.
    drive: Floats  # The inner hair cells' gain on that motion.
    spectrum_db: np.ndarray  # The long-term level above threshold.


class Sound:
    """A 24 kHz signal past the middle ear, with the wide filters that steer the cochlea."""

    def __init__(self, samples: Floats) -> None:
        self._samples = signal.sosfilt(_MIDDLE_EAR, samples + _against_subnormals(samples))
        self._samples = self._samples.astype(np.float32)
        self._control = _filtered(self._samples, _WIDEST, _NOT_WANTED)
        self._control_db = _mean_db(self._control)

    def heard(self, audiogram: Audiogram, gain_db: float, *, waveforms: bool = False) -> Heard:
        """`gain_db` is the sound level of a signal of unit power.

        The waveforms take over the steering filters' memory, so nothing can be heard after them.
        """
        outer, inner = _hair_cell_losses(audiogram)
        narrowest, knee = _widths(outer), outer + 30
        # Whatever the loss, 100 dB SPL comes out of the compressor as it does in a healthy ear.
        ratio = (100 - knee) / (70 / _HEALTHY_RATIOS)
        control_db = self._control_db + gain_db
        widths = narrowest + ((control_db - 50) / 50).clip(0, 1) * (_WIDEST - narrowest)
        control, motion, drive = self._control, _NOT_WANTED, _NOT_WANTED
        if waveforms:
            motion, drive = np.empty_like(control), control
            del self._control
        levels = _filtered(self._samples * np.float32(10 ** (gain_db / 20)), widths, motion)
        spectrum_db = np.empty(0)
        if waveforms:
            compression_db = outer + (control_db.clip(knee, 100) - knee) * (1 - 1 / ratio)
            spectrum_db = (_mean_db(levels).clip(min=0) - compression_db - inner).clip(min=0)
        cells = np.array([outer, knee, ratio, inner], np.float32)
        envelope = cochlea.hair_cells(levels, control, float(gain_db), cells, motion, drive)
        return Heard(levels, envelope, widths, motion, drive, spectrum_db)


class BandTiming:
    """Lines the bands of a reference up with each other, and another signal's up with them."""

    def __init__(self, reference: Heard) -> None:
        self._reach = LONGEST_LAG // DECIMATION
        self._size = fft.next_fast_len(len(reference.envelope) + self._reach + 1, real=True)
        self._spectra = fft.rfft(reference.envelope.T, self._size).conj()
        radii = _radii(reference.widths)
        delays = np.rint(4 * radii / (1 + 2 * radii) + 4 * radii / (1 - radii)).astype(int)
        self.delays = delays.max() - delays  # They make up for each filter's group delay.

    def lags(self, other: Heard) -> np.ndarray:
        """The samples by which each band trails the reference's, from a parabola at the peak."""
        products = fft.irfft(fft.rfft(other.envelope.T, self._size) * self._spectra, self._size)
        near = products[:, np.arange(-self._reach - 1, self._reach + 2)].astype(float)
        peaks = near[:, 1:-1].argmax(axis=1)
        before, at, after = (near[np.arange(BANDS), peaks + step] for step in range(3))
        between = (after - before) / np.maximum(2 * (2 * at - before - after), 1e-30)
        return np.rint((peaks - self._reach + between.clip(-0.5, 0.5)) * DECIMATION).astype(int)


def at_model_rate(samples: Floats, sample_rate: float) -> Floats:
    """Along the last axis. The filter is the indices' own, whose slope shows in the top band."""
    return np.asarray(signal.resample_poly(samples, RATE, round(sample_rate), -1), np.float32)


def sounding(reference: Floats) -> slice:
    """The part of a reference that the indices use: all but the silence at its ends."""
    sizes = np.abs(reference)
    loud = np.flatnonzero(sizes > _SILENCE_UNDER_PEAK * sizes.max())
    return slice(loud[0], loud[-1] + 1)


def beside(processed: Floats, part: slice) -> Floats:
    """What the indices compare with that part of the reference, from an aligned signal."""
    return np.pad(processed, (_DISPERSION, 0))[part]


def audible(levels_db: Floats) -> np.ndarray:
    """Which rows of decibels above threshold are not silent."""
    amplitudes = np.exp(levels_db * np.float32(np.log(10) / 20))
    return np.asarray(amplitudes.mean(axis=1) > 10 ** (AUDIBLE_DB / 20))


def delayed(bands: Floats, delays: np.ndarray) -> Floats:
    """Each row later by so many samples, with zeros for what is missing."""
    moved, count = np.zeros(bands.shape, np.float32), bands.shape[1]
    for row, band, delay in zip(moved, bands, delays.clip(-count, count), strict=True):
        row[max(delay, 0) : count + min(delay, 0)] = band[max(-delay, 0) : count - max(delay, 0)]
    return moved


def _hair_cell_losses(audiogram: Audiogram) -> tuple[np.ndarray, np.ndarray]:
    """The outer cells take four fifths of a loss, until no compression is left."""
    loss = np.interp(CENTRES_HZ, FREQUENCIES_HZ, audiogram).clip(min=0)
    outer = np.minimum(0.8 * loss, 70 * (1 - 1 / _HEALTHY_RATIOS))
    return outer, loss - outer


def _widths(outer_loss_db: np.ndarray) -> np.ndarray:
    return np.asarray(1 + outer_loss_db / 50 + 2 * (outer_loss_db / 50) ** 6)


_WIDEST = _widths(_hair_cell_losses((100,) * len(FREQUENCIES_HZ))[0])


def _against_subnormals(samples: Floats) -> Floats:
    """Filters that ring down in digital silence would reach those slow numbers."""
    ticks = np.zeros(len(samples), np.float32)
    ticks[::7] = 1e-10
    return ticks


def _radii(widths: np.ndarray) -> np.ndarray:
    return np.asarray(np.exp(-2 * np.pi * 1.019 * widths * _ERB_HZ / RATE))


def _filtered(samples: Floats, widths: np.ndarray, motion: Floats) -> Floats:
    radii = _radii(widths)
    gains = (2 * (1 - radii) ** 4 / (1 + 2 * radii) ** 2).astype(np.float32)
    power = np.empty((len(samples), BANDS), np.float32)
    cochlea.gammatone(samples, radii * np.exp(2j * np.pi * CENTRES_HZ / RATE), gains, power, motion)
    return power


def _mean_db(power: Floats) -> np.ndarray:
    return np.asarray(10 * np.log10(np.ones(len(power), np.float32) @ power / len(power) + 1e-30))
