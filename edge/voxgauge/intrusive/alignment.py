"""Finds a clean sentence in one ear's recording: where it starts, and how the clocks differ.

Every cell of the recording's spectrogram is first made equally loud. A correlation then counts the
cells that the sentence dominates, whatever the filtering, compression or competing sound. Where an
aid keeps no waveform, as when it shifts frequencies, the bands' envelopes are matched instead.
"""

from dataclasses import dataclass

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage

from voxgauge.features import Floats

MOST_DRIFT = 500e-6

_RATE, _FRAME, _HOP = 8000, 256, 64
_WINDOW = np.sqrt(np.hanning(_FRAME + 1)[:-1] / 2).astype(np.float32)
_LOWEST_BIN = 7
_PIECE = 3 * _RATE // 2  # Drift barely blurs a piece this long.
_SEGMENT, _FINER = _RATE // 8, 4
_LUCKY_SEGMENTS = 2  # Two vowels at one pitch can match by chance, but only for so long.
_SLACK = _RATE // 500
_DRIFT_STEP_S = 30e-6  # Between the two ends of the sentence.
# In deviations of a chance correlation. Another sentence of the same speaker stays under these.
_SURE, _SURE_OF_ENVELOPES = 8.5, 7.0
_LEAST_IN_MOST, _LEAST_BESIDE_BEST = 0.7, 0.06  # Of the segments.
_SURE_OF_DRIFT = 3.0
_CHANCE = 1.5  # That deviation, for a pattern of unit energy.
_BAND_EDGES = np.rint(np.geomspace(6, 128, 13)).astype(int)
_SYLLABLE_FRAMES = 25


@dataclass(frozen=True)
class Match:
    """The reference's time t lies at `delay_s + t * (1 + drift)` in the recording."""

    delay_s: float
    drift: float | None  # None if only the envelopes matched.
    certainty: float

    @property
    def stretch(self) -> float:
        return 1 + (self.drift or 0)


def find(
    reference: Floats, reference_rate: float, recording: Floats, recording_rate: float
) -> Match | None:
    """None if the reference is not in the recording."""
    clean, heard = _spectra(reference, reference_rate), _spectra(recording, recording_rate)
    match = _by_waveform(clean, heard)
    if match.certainty >= _SURE:
        return match
    match = _by_envelopes(clean, heard)
    return match if match.certainty >= _SURE_OF_ENVELOPES else None


def gain_db(reference: Floats, aligned: Floats) -> float | None:
    """The power of what follows the reference linearly, over the reference's. Noise is left out."""
    clean, heard = (
        fft.rfft(sliding_window_view(each, 1024)[::512] * np.hanning(1024).astype(np.float32))
        for each in (reference, aligned)
    )
    products, powers = heard * clean.conj(), np.abs(clean) ** 2
    # Each frame's product with itself holds the noise, so only those between frames are kept.
    between = np.abs(products.sum(axis=0)) ** 2 - np.sum(np.abs(products) ** 2, axis=0)
    totals = powers.sum(axis=0)
    expected = totals**2 - np.sum(powers**2, axis=0)
    strong = expected > 1e-8 * expected.max()
    gain = np.sum(between[strong] / expected[strong] * totals[strong]) / totals.sum()
    return float(10 * np.log10(gain)) if gain > 0 else None


def _spectra(samples: Floats, sample_rate: float) -> np.ndarray:
    samples = soxr.resample(samples / (np.abs(samples).max() + 1e-30), sample_rate, _RATE, "MQ")
    spectra = fft.rfft(sliding_window_view(np.pad(samples, _FRAME), _FRAME)[::_HOP] * _WINDOW)
    spectra[:, :_LOWEST_BIN] = 0
    return np.asarray(spectra)


def _waveform(spectra: np.ndarray) -> Floats:
    parts = (fft.irfft(spectra, norm="ortho") * _WINDOW).reshape(len(spectra), -1, _HOP)
    samples = np.zeros((len(parts) + parts.shape[1], _HOP), np.float32)
    for part in range(parts.shape[1]):
        samples[part : part + len(parts)] += parts[:, part]
    return samples.ravel()[_FRAME:]


def _by_waveform(clean: np.ndarray, heard: np.ndarray) -> Match:
    sizes = np.abs(clean)
    usual = np.sqrt(np.mean(sizes**2, axis=0))
    pattern = _waveform(clean / (sizes + usual + 1e-3 * usual.max() + 1e-20))
    pattern /= np.linalg.norm(pattern) + 1e-20
    flat = _waveform(heard / (np.abs(heard) + 1e-6))
    reach = _SLACK + int(MOST_DRIFT * len(pattern) / 2)
    return _refined(pattern, flat, _rough_lag(pattern, flat, reach), 2 * reach)


def _rough_lag(pattern: Floats, flat: Floats, reach: int) -> int:
    """Where most pieces of the pattern match to within `reach` samples."""
    size = fft.next_fast_len(len(pattern) + len(flat), real=True)
    spectrum, evidence = fft.rfft(flat, size), np.zeros(size, np.float32)
    pieces = -(-len(pattern) // _PIECE)
    length = -(-len(pattern) // pieces)
    for start in range(0, len(pattern), length):
        piece = fft.rfft(pattern[start : start + length], size)
        squares = np.roll(fft.irfft(spectrum * piece.conj(), size) ** 2, -start)
        evidence += ndimage.maximum_filter1d(squares, 2 * reach + 1, mode="wrap")
    return int(np.roll(evidence, len(pattern)).argmax()) - len(pattern)


def _refined(pattern: Floats, flat: Floats, lag: int, reach: int) -> Match:
    """Adds the correlations of short segments up along each line that a drift would draw."""
    count = -(-len(pattern) // _SEGMENT)
    segments = np.pad(pattern, (0, count * _SEGMENT - len(pattern))).reshape(count, _SEGMENT)
    margin = 2 * reach
    near = excerpt(flat, lag - margin, count * _SEGMENT + 2 * margin)
    spans = sliding_window_view(near, _SEGMENT + 2 * margin)[::_SEGMENT]
    size = fft.next_fast_len(spans.shape[1], real=True)
    products = fft.rfft(spans, size) * fft.rfft(segments, size).conj()
    correlations = fft.irfft(products, _FINER * size)[:, : 2 * margin * _FINER + 1] * _FINER
    # Each segment counts at the centre of its energy.
    energies = segments**2 + 1e-20
    places = np.arange(count) * _SEGMENT + energies @ np.arange(_SEGMENT) / energies.sum(axis=1)
    middle, step = len(pattern) / 2, _DRIFT_STEP_S * _RATE / len(pattern)
    drifts = np.arange(-(steps := int(MOST_DRIFT / step)), steps + 1) * step
    starts = np.rint((reach + np.outer(drifts, places - middle)) * _FINER).astype(int)
    width = 2 * reach * _FINER + 1
    sums = np.zeros((len(drifts), width), np.float32)
    for row, start in zip(correlations, starts.T, strict=True):
        sums += sliding_window_view(row, width)[start]
    peaks = np.abs(sums).max(axis=1)
    best = int(peaks.argmax())
    if peaks[best] ** 2 - peaks[steps] ** 2 < (_SURE_OF_DRIFT * _CHANCE) ** 2:
        best = steps
    at, drift = np.abs(sums[best]).argmax(), float(drifts[best])
    if drift and 0 < best < 2 * steps:
        before, top, after = peaks[best - 1 : best + 2]
        drift += float(step * (after - before) / (2 * (2 * top - before - after) + 1e-20))
    shares = correlations[np.arange(count), starts[best] + at] * np.sign(sums[best, at])
    weights = energies.sum(axis=1)
    spoken = int(weights.sum() ** 2 / np.sum(weights**2))
    usual = np.argsort(shares)[: count - min(_LUCKY_SEGMENTS, max(spoken // 4, 1))]
    certainty = shares[usual].sum() / np.sqrt(weights[usual].sum()) / _CHANCE
    # Sentences that are synthesised, or joined from recorded words, share whole words.
    weak, strong = np.quantile(
        shares / np.sqrt(weights) / _CHANCE, [0.4, 0.9], weights=weights, method="inverted_cdf"
    )
    if weak < max(_LEAST_IN_MOST, _LEAST_BESIDE_BEST * strong):
        certainty = 0
    return Match(float(lag - reach + at / _FINER - drift * middle) / _RATE, drift, float(certainty))


def _by_envelopes(clean: np.ndarray, heard: np.ndarray) -> Match:
    pattern, other = _fluctuations(clean), _fluctuations(heard)
    size = fft.next_fast_len(len(pattern) + len(other), real=True)
    products = fft.rfft(other, size, axis=0) * fft.rfft(pattern, size, axis=0).conj()
    sums = np.roll(fft.irfft(products.sum(axis=1), size), len(pattern))
    best = int(sums.argmax())
    lag = best - len(pattern)
    near = excerpt(other.T, lag, len(pattern)).T
    likeness = sums[best] / (np.linalg.norm(pattern) * np.linalg.norm(near) + 1e-20)
    # By chance, a correlation is about one over the root of the number of free values.
    powers = np.sum(pattern**2, axis=1)
    free = powers.sum() ** 2 / (np.sum(powers**2) + 1e-20)
    return Match(lag * _HOP / _RATE, None, float(np.arctanh(min(likeness, 0.99)) * np.sqrt(free)))


def _fluctuations(spectra: np.ndarray) -> Floats:
    """Each band's level, less what changes more slowly than syllables do."""
    bands = np.add.reduceat(np.abs(spectra) ** 2, _BAND_EDGES[:-1], axis=1)
    levels = np.log(bands + 0.03 * bands.mean(axis=0) + 1e-20)
    levels -= ndimage.uniform_filter1d(levels, _SYLLABLE_FRAMES, axis=0)
    # What all bands share is mostly the rhythm, which other sentences have too.
    return np.asarray(levels - 0.7 * levels.mean(axis=1, keepdims=True))


def excerpt(samples: Floats, start: int, count: int) -> Floats:
    """Along the last axis, with zeros beyond its ends."""
    result = np.zeros((*samples.shape[:-1], count), np.float32)
    first, end = max(start, 0), min(start + count, samples.shape[-1])
    if first < end:
        result[..., first - start : end - start] = samples[..., first:end]
    return result
