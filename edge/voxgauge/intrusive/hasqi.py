"""HASQI version 2, the Hearing-Aid Speech Quality Index (Kates and Arehart, 2014)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, signal

from voxgauge.features import Floats
from voxgauge.hearing.loss import FREQUENCIES_HZ, Audiogram
from voxgauge.intrusive import auditory
from voxgauge.intrusive.auditory import AUDIBLE_DB, LONGEST_LAG, BandTiming, Heard, Sound
from voxgauge.intrusive.cochlea import BANDS, RATE, compiled

_SEGMENT, _HOP, _REACH = 384, 192, 24  # 16, 8 and 1 ms.
_WINDOW = np.hanning(_SEGMENT).astype(np.float32)
_OVERLAPS = np.correlate(_WINDOW, _WINDOW, "full")[_SEGMENT - 1 - _REACH : _SEGMENT + _REACH]
# Nerves follow a waveform less and less above 3.5 kHz.
_SYNCHRONY = (1 + (auditory.CENTRES_HZ / 3500) ** 10) ** -0.5
_NOISE_FLOOR = np.float32(10 ** ((-10 - auditory.REFERENCE_DB_SPL) / 20))
_NAL_R_CORRECTIONS_DB = np.array([-17, -8, 1, -1, -2, -2])
_NAL_R_TAPS = 141
# All the bands' waveforms take 3 MB a second, so copies are made of a few at a time.
_GROUPS = [slice(first, first + 4) for first in range(0, BANDS, 4)]


class QualityReference:
    """A clean 24 kHz sentence of unit power, as this listener hears it with NAL-R gains."""

    def __init__(self, samples: Floats, audiogram: Audiogram) -> None:
        fitted = _with_nal_r(samples[auditory.sounding(samples)], audiogram)
        heard = Sound(fitted).heard(audiogram, auditory.REFERENCE_DB_SPL, waveforms=True)
        self._timing, self._spectrum = BandTiming(heard), _shares(heard.spectrum_db)
        smooth = _smoothed(heard.levels, self._timing.delays)
        self._audible = auditory.audible(smooth)
        self._cepstra = _unit_cepstra(smooth[self._audible])
        motions, drives, count = heard.motion, heard.drive, len(heard.motion)
        del heard
        self._size = fft.next_fast_len(count + LONGEST_LAG, real=True)
        self._noises = [_threshold_noise(count, seed) for seed in range(2)]
        self._motion_spectra, self._vibrations = [], []
        for bands in _GROUPS:
            motion = np.ascontiguousarray(motions[:, bands].T)
            self._motion_spectra.append(fft.rfft(motion, self._size).conj())
            motion *= drives[:, bands].T
            vibration = auditory.delayed(motion, self._timing.delays[bands])
            self._vibrations.append(np.add(vibration, self._noises[0], out=vibration))

    def quality(self, heard: Heard) -> float:
        """From 0 to 1. The signal was cut by `auditory.beside`, and heard with its waveforms."""
        delays = self._timing.delays - self._timing.lags(heard)
        cepstra = _unit_cepstra(_smoothed(heard.levels, delays)[self._audible])
        envelopes = np.abs(np.vecdot(cepstra, self._cepstra)).mean()
        change = self._spectrum - _shares(heard.spectrum_db)
        loudness = max(1 - BANDS * change.std() / 2.5, 0)
        slope = max(1 - BANDS * np.diff(change).std(), 0)
        linear = 0.579 * loudness + 0.421 * slope
        return float(envelopes**2 * self._fine_structure(heard, delays) * linear)

    def _fine_structure(self, heard: Heard, envelope_delays: np.ndarray) -> float:
        groups = [self._likeness(heard, envelope_delays, group) for group in range(len(_GROUPS))]
        likeness, levels = (np.hstack(parts) for parts in zip(*groups, strict=True))
        weights = (levels > AUDIBLE_DB) * auditory.audible(levels)[:, None] * _SYNCHRONY
        return float(np.sum(weights * likeness) / weights.sum()) if weights.any() else 0.0

    def _likeness(
        self, heard: Heard, envelope_delays: np.ndarray, group: int
    ) -> tuple[Floats, Floats]:
        bands = _GROUPS[group]
        motion = np.ascontiguousarray(heard.motion[:, bands].T)
        spectra = fft.rfft(motion, self._size)
        spectra *= self._motion_spectra[group]
        products = fft.irfft(spectra, self._size)
        near = np.hstack([products[:, -LONGEST_LAG:], products[:, :LONGEST_LAG]])
        delays = self._timing.delays[bands] + LONGEST_LAG - near.argmax(axis=1)
        motion = auditory.delayed(motion, delays)
        motion *= auditory.delayed(heard.drive[:, bands].T, envelope_delays[bands])
        motion += self._noises[1]
        return _covariances(self._vibrations[group], motion)


def _with_nal_r(samples: Floats, audiogram: Audiogram) -> Floats:
    gains_db = np.zeros(len(audiogram))
    if max(audiogram) > 0:
        middle = sum(audiogram[1:4])
        common = 0.05 * min(middle, 180) + 0.116 * max(middle - 180, 0)
        gains_db = (common + 0.31 * np.array(audiogram) + _NAL_R_CORRECTIONS_DB).clip(min=0)
    hz = np.linspace(0, RATE / 2, _NAL_R_TAPS)
    gains = 10 ** (np.interp(hz, FREQUENCIES_HZ, gains_db) / 20)
    taps = signal.firwin2(_NAL_R_TAPS, hz, gains, fs=RATE).astype(np.float32)
    return np.asarray(np.convolve(samples, taps)[_NAL_R_TAPS - 1 :])


def _shares(spectrum_db: np.ndarray) -> np.ndarray:
    amplitudes = 10 ** (spectrum_db / 20)
    return np.asarray(amplitudes / amplitudes.sum())


def _smoothed(levels: Floats, delays: np.ndarray) -> Floats:
    """A row for each segment."""
    columns = []
    for bands in _GROUPS:
        moved = auditory.delayed(levels[:, bands].T, delays[bands])
        segments = sliding_window_view(moved, _SEGMENT, axis=1)[:, ::_HOP]
        columns.append(np.vecdot(segments, _WINDOW / _WINDOW.sum()).T)
    return np.hstack(columns)


def _unit_cepstra(smooth: Floats) -> Floats:
    cepstra = (smooth @ auditory.CEPSTRAL_BASIS).T
    cepstra -= cepstra.sum(axis=1, keepdims=True) / max(len(smooth), 1)
    return np.asarray(cepstra / (np.linalg.norm(cepstra, axis=1, keepdims=True) + 1e-15))


def _threshold_noise(count: int, seed: int) -> Floats:
    """The threshold of hearing, so that an inaudible band matches only by chance."""
    return _NOISE_FLOOR * np.random.default_rng(seed).standard_normal(count, np.float32)


@compiled
def _covariances(reference: Floats, other: Floats) -> tuple[Floats, Floats]:
    """For each segment and band, the best correlation within 1 ms, and the reference's level."""
    count = (reference.shape[1] - _SEGMENT) // _HOP + 1
    shape = count, len(reference)
    likeness, levels = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    first, padded = np.empty(_SEGMENT, np.float32), np.zeros(_SEGMENT + 2 * _REACH, np.float32)
    second = padded[_REACH : _REACH + _SEGMENT]
    for band in range(len(reference)):
        for segment in range(count):
            power = _windowed(reference[band, segment * _HOP :], first)
            levels[segment, band] = np.sqrt(2 * power)
            if levels[segment, band] <= AUDIBLE_DB:
                continue
            power *= _windowed(other[band, segment * _HOP :], second)
            best = np.float32(0)
            for lag in range(2 * _REACH + 1):
                total, moved = np.float32(0), padded[lag:]
                for index in range(_SEGMENT):
                    total += first[index] * moved[index]
                best = max(best, abs(total) / _OVERLAPS[lag])
            likeness[segment, band] = min(best / np.sqrt(power), 1)
    return likeness, levels


@compiled
def _windowed(samples: Floats, segment: Floats) -> float:
    """Fill `segment` from the start of `samples`, without its mean, and return its power."""
    total = energy = np.float32(0)
    for index in range(_SEGMENT):
        segment[index] = samples[index] * _WINDOW[index]
        total += segment[index]
    mean = total / np.float32(_SEGMENT)
    for index in range(_SEGMENT):
        segment[index] -= mean
        energy += segment[index] * segment[index]
    return float(energy / _OVERLAPS[_REACH])
