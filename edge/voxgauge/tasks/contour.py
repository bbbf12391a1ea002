"""Loudness, colour and candidate pitches every 10 ms, over a wider range than speech needs."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voxgauge.features import SAMPLE_RATE, Floats

HOP = SAMPLE_RATE // 100
FRAME_S = HOP / SAMPLE_RATE
# A frame's measures are centred in this many samples.
SPAN = 1600
_CANDIDATES = 6
# The columns of a frame: powers, the best correlation, and pitches in semitones above 1 Hz.
POWER, SONORITY, LOUDNESS, PERIODICITY = range(4)
BANDS = slice(4, 10)
PITCHES = slice(10, 10 + _CANDIDATES)
STRENGTHS = slice(PITCHES.stop, PITCHES.stop + _CANDIDATES)
WIDTH = STRENGTHS.stop
BAND_EDGES_HZ = (50, 400, 800, 1300, 2000, 2800, 4000)
# The periodicity of a voice, and of its roughest moments.
VOICED, ROUGHEST = 0.45, 0.33
LOWEST_VOICE = 12 * np.log2(62)  # Under it lies the hum of the mains.

_LOWEST_HZ, _HIGHEST_HZ = 57, 1150
_LENGTH, _FFT = 800, 1152
_WINDOW = np.hanning(_LENGTH + 2)[1:-1].astype(np.float32)
_SHORT = np.hanning(514)[1:-1].astype(np.float32)
_SHORT /= np.sqrt(np.square(_SHORT).sum() * len(_SHORT) / 2)
_LAGS = np.arange(SAMPLE_RATE // _HIGHEST_HZ - 1, SAMPLE_RATE // _LOWEST_HZ + 2)
_TAPER = np.correlate(_WINDOW, _WINDOW, "full")[_LENGTH - 1 :]
_TAPER = _TAPER[_LAGS] / _TAPER[0]
_HZ = np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE)
# The slope keeps a rough voice's ringing formant from passing for its pitch.
_PITCHED = np.interp(_HZ, [30, 55, 1800, 3500], [0, 1, 1, 0]) / (1 + (_HZ / 400) ** 2)
# A period's multiples correlate as well as the period does, so longer lags are handicapped.
_OCTAVE_COST = 0.045
_COST_PER_SEMITONE = 0.05


def _band_weights() -> Floats:
    hz = np.fft.rfftfreq(len(_SHORT), 1 / SAMPLE_RATE)
    # Vowels have their first two formants here, and the closures between them have little.
    sonorous = np.interp(hz, [150, 400, 2000, 3000], [0, 1, 1, 0])
    # Rumble and hum can have as much power as a voice, but are far less loud.
    loud = (hz**2 / (hz**2 + 200**2)) ** 2
    bands = np.digitize(hz, BAND_EDGES_HZ)[:, None] == np.arange(1, len(BAND_EDGES_HZ))
    return np.column_stack([np.ones_like(hz), sonorous, loud, bands]).astype(np.float32)


_BAND_WEIGHTS = _band_weights()


class Framer:
    """Cuts a stream into overlapping rows of SPAN samples. Row k is centred on sample k * HOP."""

    def __init__(self) -> None:
        self._held = np.zeros(SPAN // 2, np.float32)

    def push(self, samples: Floats) -> Floats:
        held = np.concatenate([self._held, samples])
        count = max((len(held) - SPAN) // HOP + 1, 0)
        self._held = held[count * HOP :]
        return sliding_window_view(held, SPAN)[::HOP] if count else np.zeros((0, SPAN), np.float32)


def middle(rows: Floats, length: int) -> Floats:
    return rows[:, (SPAN - length) // 2 :][:, :length]


def analyse(rows: Floats) -> Floats:
    """Frames shaped (rows, WIDTH)."""
    frames = np.empty((len(rows), WIDTH), np.float32)
    powers = np.abs(np.fft.rfft(middle(rows, len(_SHORT)) * _SHORT)) ** 2 @ _BAND_WEIGHTS + 1e-14
    frames[:, :PERIODICITY], frames[:, BANDS] = np.hsplit(powers, [PERIODICITY])
    spectra = np.abs(np.fft.rfft(middle(rows, _LENGTH) * _WINDOW, _FFT)) ** 2
    lagged = np.fft.irfft(spectra * _PITCHED)
    correlation = lagged[:, _LAGS] / (lagged[:, :1] * _TAPER + 1e-12)
    shifts, tops = peaks(correlation)
    lags = _LAGS[1:-1] + shifts
    # Only a change of loudness inside the window takes a correlation past 1.
    tops = np.minimum(tops, 1)
    strengths = tops - _OCTAVE_COST * np.log2(lags / _LAGS[0])
    best = np.arange(len(rows))[:, None], np.argsort(-strengths, axis=1)[:, :_CANDIDATES]
    frames[:, PITCHES] = 12 * np.log2(SAMPLE_RATE / lags[best])
    frames[:, STRENGTHS] = strengths[best]
    frames[:, PERIODICITY] = tops[best][:, 0]
    return frames


def peaks(curves: np.ndarray) -> tuple[Floats, Floats]:
    """For each inner point, the shift and height of its parabola's top, or 0 and -1 off a peak."""
    before, at, after = curves[:, :-2], curves[:, 1:-1], curves[:, 2:]
    is_peak = (at > before) & (at >= after)
    slope = after - before
    shifts = slope / np.maximum(4 * at - 2 * (before + after), 1e-9) * is_peak
    return shifts, np.where(is_peak, at + slope * shifts / 4, -1)


def pitch_path(frames: Floats) -> Floats:
    """The strongest way through the candidates that makes few leaps, in semitones."""
    pitches, strengths = frames[:, PITCHES], frames[:, STRENGTHS]
    costs = _COST_PER_SEMITONE * np.abs(pitches[1:, :, None] - pitches[:-1, None, :])
    gains = strengths[1:, :, None] - costs
    totals, sources = strengths[0], []
    for gain in gains:
        options = gain + totals
        sources.append(options.argmax(axis=1))
        totals = options.max(axis=1)
    chosen = [int(totals.argmax())]
    for source in reversed(sources):
        chosen.append(source[chosen[-1]])
    return pitches[np.arange(len(pitches)), chosen[::-1]]


def decibels(power: Floats) -> Floats:
    levels: Floats = 10 * np.log10(power)
    return levels


def hertz(semitones: float) -> float:
    return float(2 ** (semitones / 12))


def runs(flags: np.ndarray, *, bridged: int = 0) -> list[tuple[int, int]]:
    """The start and end of each run of true flags, with gaps of up to `bridged` closed."""
    places = np.flatnonzero(flags)
    if not len(places):
        return []
    breaks = np.flatnonzero(np.diff(places) > bridged + 1)
    starts, lasts = [places[0], *places[breaks + 1]], [*places[breaks], places[-1]]
    return [(int(start), int(last) + 1) for start, last in zip(starts, lasts, strict=True)]
