"""HASPI version 2, the Hearing-Aid Speech Perception Index (Kates and Arehart, 2021).

Its speed comes from compiled single-precision loops, and from sharing the reference between
signals and the control path between listeners.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import fft, special

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.hearing.loss import GRADES, Audiogram
from voxgauge.intrusive import auditory, cochlea
from voxgauge.intrusive.auditory import BandTiming, Heard, Sound
from voxgauge.intrusive.cochlea import BANDS, DECIMATION

MODULATION_HZ = (2, 6, 10, 16, 25, 40, 64, 100, 160, 256)

_SMOOTHING = np.hanning(54)[1:-1] / np.hanning(54).sum()
_NOMINAL_ENVELOPE_RATE = 2560
_DITHER_DB = 0.1
_NETWORKS = json.loads(Path(__file__).with_name("haspi_network.json").read_bytes())
_HIDDEN, _OUTPUT = np.array(_NETWORKS["hidden"]), np.array(_NETWORKS["output"])


@dataclass(frozen=True)
class Label:
    score: float  # From 0 to 1.
    correlations: Floats  # With the reference, at each of MODULATION_HZ. They decide the score.


class Reference:
    """A clean sentence, heard by a normal ear with `rms` at 65 dB SPL."""

    def __init__(self, samples: Floats, rms: float, sample_rate: float = SAMPLE_RATE) -> None:
        self._sample_rate = sample_rate
        samples = auditory.at_model_rate(samples / np.float32(rms), sample_rate)
        self._part = auditory.sounding(samples)
        heard = Sound(samples[self._part]).heard(GRADES["none"], auditory.REFERENCE_DB_SPL)
        self._timing = BandTiming(heard)
        smooth = _smoothed(heard.levels, self._timing.delays)
        self._audible = auditory.audible(smooth)
        count = int(self._audible.sum())
        self._filters = _modulation_filters(count)
        # HASPI dithers its envelopes. A fixed seed makes the scores repeatable.
        shape = (2, auditory.CEPSTRAL_BASIS.shape[1], count)
        own, self._dither = _DITHER_DB * np.random.default_rng(0).standard_normal(shape, np.float32)
        self._modulations = self._modulated(smooth, own)

    def labels(
        self, processed: Floats, listeners: Sequence[tuple[Audiogram, float]]
    ) -> list[Label]:
        """One for each audiogram and `full_scale_db_spl`.

        `processed` has the reference's rate and length, and is within some milliseconds of it.
        """
        samples = auditory.at_model_rate(processed, self._sample_rate)
        sound = Sound(auditory.beside(samples, self._part))
        return [self.label(sound.heard(*listener)) for listener in listeners]

    def label(self, heard: Heard) -> Label:
        """Of a signal that was cut to the reference by `auditory.beside`."""
        smooth = _smoothed(heard.levels, self._timing.delays - self._timing.lags(heard))
        modulations = self._modulated(smooth, self._dither)
        correlations = np.abs(np.vecdot(modulations, self._modulations)).mean(axis=1)
        hidden = special.expit(_HIDDEN[:, 0] + correlations @ _HIDDEN[:, 1:])
        scores = special.expit(_OUTPUT[:, 0] + np.vecdot(hidden, _OUTPUT[:, 1:]))
        return Label(min(float(scores.mean()) / _NETWORKS["full_score"], 1.0), correlations)

    def _modulated(self, smooth: Floats, dither: Floats) -> Floats:
        """Unit vectors over time, for each modulation rate and cepstral coefficient."""
        cepstra = (smooth @ auditory.CEPSTRAL_BASIS)[self._audible].T + dither
        cepstra -= cepstra.mean(axis=1, keepdims=True)
        spectra = fft.rfft(cepstra, 2 * (self._filters.shape[1] - 1))
        bands = fft.irfft(spectra * self._filters[:, None])[..., : cepstra.shape[1]]
        bands -= bands.mean(axis=-1, keepdims=True)
        bands /= np.sqrt(np.vecdot(bands, bands))[..., None]
        return np.asarray(bands)


def _smoothed(levels: Floats, delays: np.ndarray) -> Floats:
    """Each band delayed by so many samples, low-passed at 320 Hz and decimated."""
    rows, phases = np.divmod(-delays, DECIMATION)
    kernels = np.zeros((len(_SMOOTHING) + DECIMATION, BANDS), np.float32)
    kernels[np.arange(len(_SMOOTHING))[:, None] + phases, np.arange(BANDS)] = _SMOOTHING[:, None]
    smooth = cochlea.decimate(levels, kernels, 1 - len(_SMOOTHING) // 2)
    return auditory.delayed(smooth.T, -rows).T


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
