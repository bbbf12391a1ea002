"""HASPI version 2 (Kates and Arehart, 2021), as pyclarity computes it but much faster.

The parameters, the alignment of the inputs and the final network are pyclarity's own. The speed
comes from compiled single-precision loops, from leaving out the basilar-membrane signals that only
HASQI reads, and from sharing the reference between signals and the control path between listeners.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from clarity.evaluator.haspi import eb, ip
from scipy import fft

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.hearing.loss import GRADES, Audiogram
from voxgauge_train.hearing import cochlea
from voxgauge_train.hearing.cochlea import BANDS, DECIMATION, RATE

REFERENCE_DB_SPL = 65.0
MODULATION_HZ = (2, 6, 10, 16, 25, 40, 64, 100, 160, 256)

_CENTRES_HZ = eb.center_frequency(BANDS)
_ERB_HZ = 24.7 + _CENTRES_HZ / 9.26449
_WIDEST = eb.loss_parameters(np.full(6, 100), _CENTRES_HZ)[1]
_LONGEST_LAG = RATE // 10 // DECIMATION
_SMOOTHING = np.hanning(54)[1:-1] / np.hanning(54).sum()
_NOMINAL_ENVELOPE_RATE = 2560
_AUDIBLE_DB = 2.5
_DITHER_DB = 0.1
_COSINES = np.cos(np.outer(np.arange(BANDS), np.arange(1, 6)) * np.pi / (BANDS - 1))
_CEPSTRAL_BASIS = (_COSINES / np.linalg.norm(_COSINES, axis=0)).astype(np.float32)
_NETWORK = ip.get_neural_net()


@dataclass(frozen=True)
class Label:
    score: float  # From 0 to 1.
    correlations: Floats  # With the reference, at each of MODULATION_HZ. They decide the score.


class Reference:
    """A clean 16 kHz sentence, heard by a normal ear with `rms` at 65 dB SPL."""

    def __init__(self, samples: Floats, rms: float) -> None:
        self._samples = _at_24_khz(samples * np.float32(10 ** (REFERENCE_DB_SPL / 20) / rms))
        signal = _Signal(eb.input_align(self._samples, self._samples)[0])
        levels, envelope, widths = signal.heard(GRADES["none"], 0.0)
        self._size = fft.next_fast_len(len(envelope) + _LONGEST_LAG + 1, real=True)
        self._envelope_spectra = fft.rfft(envelope.T, self._size).conj()
        radii = _radii(widths)
        delays = np.rint(4 * radii / (1 + 2 * radii) + 4 * radii / (1 - radii)).astype(int)
        self._delays = delays.max() - delays
        smooth = _smoothed(levels, self._delays)
        self._audible = np.mean(10 ** (smooth / 20), axis=1) > 10 ** (_AUDIBLE_DB / 20)
        self._filters = _modulation_filters(int(self._audible.sum()))
        # HASPI dithers its envelopes. A fixed seed makes the labels repeatable.
        self._rng = np.random.default_rng(0)
        self._modulations = self._modulated(smooth)

    def labels(
        self, processed: Floats, listeners: Sequence[tuple[Audiogram, float]]
    ) -> list[Label]:
        """One for each audiogram and `full_scale_db_spl`. The two signals are equally long."""
        signal = _Signal(eb.input_align(self._samples, _at_24_khz(processed))[1])
        labels = []
        for audiogram, full_scale_db_spl in listeners:
            levels, envelope, _ = signal.heard(audiogram, full_scale_db_spl)
            modulations = self._modulated(_smoothed(levels, self._delays - self._lags(envelope)))
            correlations = np.abs(np.vecdot(modulations, self._modulations)).mean(axis=1)
            score = ip.nn_feed_forward_ensemble(correlations, *_NETWORK[:3])[0] / _NETWORK[3]
            labels.append(Label(float(score), correlations))
        return labels

    def _lags(self, envelope: Floats) -> np.ndarray:
        """The samples by which each band trails the reference's, from a parabola at the peak."""
        products = fft.irfft(fft.rfft(envelope.T, self._size) * self._envelope_spectra, self._size)
        near = products[:, np.arange(-_LONGEST_LAG - 1, _LONGEST_LAG + 2)].astype(float)
        peaks = near[:, 1:-1].argmax(axis=1)
        before, at, after = (near[np.arange(BANDS), peaks + step] for step in range(3))
        between = (after - before) / np.maximum(2 * (2 * at - before - after), 1e-30)
        return np.rint((peaks - _LONGEST_LAG + between.clip(-0.5, 0.5)) * DECIMATION).astype(int)

    def _modulated(self, smooth: Floats) -> Floats:
        """Unit vectors over time, for each modulation rate and cepstral coefficient."""
        cepstra = (smooth @ _CEPSTRAL_BASIS)[self._audible].T
        cepstra = cepstra + _DITHER_DB * self._rng.standard_normal(cepstra.shape, np.float32)
        cepstra -= cepstra.mean(axis=1, keepdims=True)
        spectra = fft.rfft(cepstra, 2 * (self._filters.shape[1] - 1))
        bands = fft.irfft(spectra * self._filters[:, None])[..., : cepstra.shape[1]]
        bands -= bands.mean(axis=-1, keepdims=True)
        return np.asarray(bands / np.sqrt(np.vecdot(bands, bands))[..., None])


class _Signal:
    """A 24 kHz signal past the middle ear, with the wide filters that steer the cochlea."""

    def __init__(self, samples: Floats) -> None:
        self._samples = eb.middle_ear(samples, RATE).astype(np.float32)
        # Filters that ring down in digital silence would reach slow subnormal numbers.
        self._samples[::7] += np.float32(1e-10)
        self._control = _band_powers(self._samples, _WIDEST)
        self._control_db = 10 * np.log10(np.ones(len(samples), np.float32) @ self._control)
        self._control_db -= 10 * np.log10(len(samples))

    def heard(self, audiogram: Audiogram, gain_db: float) -> tuple[Floats, Floats, np.ndarray]:
        """Decibels above threshold, the decimated linear envelope, and each filter's width."""
        outer, narrowest, knee, ratio, inner = eb.loss_parameters(
            np.array(audiogram, float), _CENTRES_HZ
        )
        widening = ((self._control_db + gain_db - 50) / 50).clip(0, 1)
        widths = narrowest + widening * (_WIDEST - narrowest)
        levels = _band_powers(self._samples * np.float32(10 ** (gain_db / 20)), widths)
        cells = np.array([outer, knee, ratio, inner], np.float32)
        return levels, cochlea.hair_cells(levels, self._control, float(gain_db), cells), widths


def _at_24_khz(samples: Floats) -> Floats:
    return np.asarray(eb.resample_24khz(samples, SAMPLE_RATE)[0], np.float32)


def _radii(widths: np.ndarray) -> np.ndarray:
    return np.asarray(np.exp(-2 * np.pi * 1.019 * widths * _ERB_HZ / RATE))


def _band_powers(samples: Floats, widths: np.ndarray) -> Floats:
    radii = _radii(widths)
    gains = (2 * (1 - radii) ** 4 / (1 + 2 * radii) ** 2).astype(np.float32)
    power = np.empty((len(samples), BANDS), np.float32)
    cochlea.gammatone_power(samples, radii * np.exp(2j * np.pi * _CENTRES_HZ / RATE), gains, power)
    return power


def _smoothed(levels: Floats, delays: np.ndarray) -> Floats:
    """Each band delayed by so many samples, low-passed at 320 Hz and decimated."""
    rows, phases = np.divmod(-delays, DECIMATION)
    kernels = np.zeros((len(_SMOOTHING) + DECIMATION, BANDS), np.float32)
    kernels[np.arange(len(_SMOOTHING))[:, None] + phases, np.arange(BANDS)] = _SMOOTHING[:, None]
    smooth = cochlea.decimate(levels, kernels, 1 - len(_SMOOTHING) // 2)
    margin = np.abs(rows).max()
    padded = np.pad(smooth.T, ((0, 0), (margin, margin)))
    return np.stack(
        [band[at : at + len(smooth)] for band, at in zip(padded, rows + margin, strict=True)]
    ).T


def _modulation_filters(count: int) -> Floats:
    """The zero-phase responses of the modulation filters, for envelopes of `count` samples."""
    halves = [int(0.12 * min(1, 10 / hz) * _NOMINAL_ENVELOPE_RATE) for hz in MODULATION_HZ]
    taps = np.zeros((len(halves), 2 * fft.next_fast_len((count + 2 * halves[0]) // 2 + 1, True)))
    for row, half, hz in zip(taps, halves, (0, *MODULATION_HZ[1:]), strict=True):
        times = np.arange(-half, half + 1)
        row[times] = np.hanning(len(times)) * np.cos(
            2 * np.pi * hz * times / _NOMINAL_ENVELOPE_RATE
        )
    return np.asarray(fft.rfft(taps).real, np.float32)
