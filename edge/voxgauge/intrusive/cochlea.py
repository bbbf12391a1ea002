"""The sample-by-sample loops of the auditory model, compiled to run all 32 bands side by side.

Arrays are float32 and shaped (samples, BANDS), at 24 kHz. A level of 1.0 is 0 dB SPL.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit

from voxgauge.features import Floats

BANDS = 32
RATE = 24_000
DECIMATION = 9

_Function = TypeVar("_Function", bound=Callable[..., Any])
_F = np.float32
_DB_PER_OCTAVE = _F(10 * np.log10(2))  # Of power.
_inlined = njit(inline="always", fastmath=True, error_model="numpy")


def compiled(function: _Function) -> _Function:
    """The code is kept on disk, unless a locked-down service has nowhere to write it."""
    options: dict[str, Any] = {"nogil": True, "fastmath": True, "error_model": "numpy"}
    try:
        return cast(_Function, njit(cache=True, **options)(function))
    except RuntimeError:
        return cast(_Function, njit(**options)(function))


# The library's log and exp would keep the loops from being vectorized. These are good to 1e-4.
@_inlined
def _log2(value: np.float32) -> np.float32:
    bits = _F(value).view(np.int32)
    mantissa = np.int32((bits & 0x7FFFFF) | 0x3F800000).view(_F)
    ratio = (mantissa - _F(1)) / (mantissa + _F(1))
    square = ratio * ratio
    series = _F(2.88539) + square * (_F(0.96099) + square * _F(0.6349))
    return _F(np.int32((bits >> 23) - 127)) + ratio * series


@_inlined
def _exp2(value: np.float32) -> np.float32:
    whole = np.floor(value)
    part = value - whole
    series = _F(1) + part * (_F(0.695502) + part * (_F(0.226270) + part * _F(0.078024)))
    return np.int32((np.int32(whole) + 127) << 23).view(_F) * series


@compiled
def gammatone(
    signal: Floats, poles: np.ndarray, gains: Floats, power: Floats, motion: Floats
) -> None:
    """Fill `power` with the squared envelopes of gains * (1 + 2p/z)^2 / (1 - p/z)^4.

    `motion` gets the waveforms, unless it is empty.
    """
    real, imaginary = poles.real.astype(_F), poles.imag.astype(_F)
    squared = gains * gains
    state = np.zeros(8 * BANDS, _F)
    last = before = _F(0)
    for n in range(len(signal)):
        now = signal[n]
        for band in range(BANDS):
            p, q = real[band], imaginary[band]
            x = now + _F(4) * (p * last + (p * p - q * q) * before)
            y = _F(4) * q * (last + _F(2) * p * before)
            for stage in range(4):
                u, v = state[2 * stage * BANDS + band], state[(2 * stage + 1) * BANDS + band]
                x, y = x + p * u - q * v, y + p * v + q * u
                state[2 * stage * BANDS + band], state[(2 * stage + 1) * BANDS + band] = x, y
            power[n, band] = (x * x + y * y) * squared[band]
        if len(motion):
            for band in range(BANDS):
                motion[n, band] = state[6 * BANDS + band] * gains[band]
        last, before = now, last


@compiled
def hair_cells(
    power: Floats,
    control: Floats,
    control_gain_db: float,
    cells: Floats,
    motion: Floats,
    drive: Floats,
) -> Floats:
    """Compress `power` under `control`, and replace it by adapted decibels above threshold.

    `cells` has four rows: the outer hair cells' loss, the knee and the ratio of their compression,
    and the inner hair cells' loss. Returns the compressed envelope, summed over each DECIMATION.
    Unless they are empty, `motion` is compressed too, and `drive` gets the gain that would turn
    the compressed envelope into those decibels.
    """
    outer, knee, inner = cells[0].copy(), cells[1].copy(), cells[3].copy()
    slope = _F(1) - _F(1) / cells[2]
    # The gain passes a first-order Butterworth low-pass at 800 Hz.
    warped = np.tan(np.pi * 800 / RATE)
    forward, back = _F(warped / (1 + warped)), _F((1 - warped) / (1 + warped))
    # Adaptation is a circuit of two capacitors, with time constants of 2 and 60 ms.
    fast, slow = 0.002 * RATE * 0.75, 0.06 * RATE / 3
    a11, a22 = 0.75 + fast, 0.5 + slow
    scale = 1 / (a11 * a22 - 0.125)
    b1, c11, c12 = _F(scale * a22 / 4), _F(scale * a22 * fast), _F(scale * slow / 2)
    b2, c21, c22 = _F(scale / 16), _F(scale * fast / 4), _F(scale * a11 * slow)
    smoothing, first, second = np.zeros(BANDS, _F), np.zeros(BANDS, _F), np.zeros(BANDS, _F)
    envelope = np.zeros((len(power) // DECIMATION + 1, BANDS), _F)
    row, gains, offset = np.empty(BANDS, _F), np.empty(BANDS, _F), _F(control_gain_db)
    for n in range(len(power)):
        for band in range(BANDS):
            level = _log2(control[n, band]) * _DB_PER_OCTAVE + offset
            over_knee = max(min(level, _F(100)), knee[band]) - knee[band]
            wanted = _exp2((outer[band] + over_knee * slope[band]) * (_F(-0.5) / _DB_PER_OCTAVE))
            gains[band] = gain = forward * wanted + smoothing[band]
            smoothing[band] = forward * wanted + back * gain
            row[band] = gain * np.sqrt(power[n, band])
        block = n // DECIMATION
        for band in range(BANDS):
            envelope[block, band] += row[band]
        for band in range(BANDS):
            # The floor is not quite zero, or the capacitors would decay into slow subnormals.
            heard = max(_log2(row[band]) * (_F(2) * _DB_PER_OCTAVE) - inner[band], _F(1e-9))
            u, v = first[band], second[band]
            first[band] = charge = b1 * heard + c11 * u + c12 * v
            second[band] = b2 * heard + c21 * u + c22 * v
            power[n, band] = max(_F(2) * (heard - charge), _F(0))
        if len(motion):
            for band in range(BANDS):
                motion[n, band] *= gains[band]
            for band in range(BANDS):
                drive[n, band] = power[n, band] / max(row[band], _F(1))
    return envelope


@compiled
def decimate(values: Floats, kernels: Floats, first: int) -> Floats:
    """Row m is the sum over k of kernels[k] * values[DECIMATION * m + first + k]."""
    result = np.empty((-(-len(values) // DECIMATION), BANDS), _F)
    flat_values, flat_kernels = values.ravel(), kernels.ravel()
    products = np.empty(kernels.size, _F)
    for m in range(len(result)):
        start = (DECIMATION * m + first) * BANDS
        low, high = max(0, -start), min(kernels.size, values.size - start)
        taps, span = flat_kernels[low:high], flat_values[start + low : start + high]
        # One long loop and then halvings, because a loop of only 32 would not be vectorized.
        for index in range(len(taps)):
            products[index] = taps[index] * span[index]
        count = len(taps)
        while count > BANDS:
            half = count // BANDS // 2 * BANDS
            count -= half
            upper = products[count:]
            for index in range(half):
                products[index] += upper[index]
        for band in range(BANDS):
            result[m, band] = products[band]
    return result
