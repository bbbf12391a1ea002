"""The fixed matrices of a front end."""

import numpy as np

from voxgauge.features.front_end import SAMPLE_RATE, Floats, FrontEnd


def mel_filters(front_end: FrontEnd) -> Floats:
    """Weights from power-spectrum bins to bands, shaped (bins, bands)."""
    build = _htk_filters if front_end.filters == "htk" else _slaney_filters
    return build(front_end).astype(np.float32)


def cepstral_transform(front_end: FrontEnd) -> Floats:
    """The orthonormal DCT-II with the lifter folded in, shaped (bands, cepstra)."""
    bands, orders = front_end.bands, np.arange(front_end.width)
    transform = np.sqrt(2 / bands) * np.cos(
        np.outer(np.arange(bands) + 0.5, orders) * np.pi / bands
    )
    transform[:, 0] /= np.sqrt(2)
    if front_end.lifter:
        transform *= 1 + front_end.lifter / 2 * np.sin(np.pi * orders / front_end.lifter)
    return transform.astype(np.float32)


def _htk_filters(front_end: FrontEnd) -> np.ndarray:
    low, high = 2595 * np.log10(1 + np.array([front_end.low_hz, front_end.high_hz]) / 700)
    edges_hz = 700 * (10 ** (np.linspace(low, high, front_end.bands + 2) / 2595) - 1)
    edges = np.floor((front_end.fft_samples + 1) * edges_hz / SAMPLE_RATE)
    left, centre, right = edges[:-2], edges[1:-1], edges[2:]
    bins = np.arange(front_end.fft_samples // 2 + 1)[:, None]
    rising = (bins - left) / np.maximum(centre - left, 1)
    falling = (right - bins) / np.maximum(right - centre, 1)
    return np.where(bins < centre, rising, falling).clip(min=0)


def _slaney_filters(front_end: FrontEnd) -> np.ndarray:
    log_step = np.log(6.4) / 27  # The scale is linear up to 1 kHz (15 mel), then logarithmic.
    low, high = (
        hz * 0.015 if hz < 1000 else 15 + np.log(hz / 1000) / log_step
        for hz in (front_end.low_hz, front_end.high_hz)
    )
    mels = np.linspace(low, high, front_end.bands + 2)
    edges = np.where(mels < 15, mels / 0.015, 1000 * np.exp((mels - 15) * log_step))
    left, centre, right = edges[:-2], edges[1:-1], edges[2:]
    hz = np.fft.rfftfreq(front_end.fft_samples, 1 / SAMPLE_RATE)[:, None]
    triangles = np.minimum((hz - left) / (centre - left), (right - hz) / (right - centre))
    return triangles.clip(min=0) * 2 / (right - left)
