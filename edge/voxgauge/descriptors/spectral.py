"""Frequency-domain descriptors, from the runtime's log-mel and MFCC."""

import numpy as np

from voxgauge.descriptors.clip import FRAME_SAMPLES
from voxgauge.descriptors.statistics import ALL, TINY, Flags, mean_of, named, summarise
from voxgauge.features import Floats, FrontEnd
from voxgauge.features.filters import cepstral_transform

FRONT_END = FrontEnd(
    frame_samples=512,
    hop_samples=FRAME_SAMPLES,
    fft_samples=512,
    bands=30,
    low_hz=100.0,
    range_db=None,
    cepstra=21,
)
_TRANSFORM = cepstral_transform(FRONT_END)[:, 1:]
_PLACES = np.linspace(0, 1, FRONT_END.bands, dtype=np.float32)
_FIRST_FORMANT, _SECOND_FORMANT = slice(2, 12), slice(11, 24)
_RANGE_NATS = 45 * np.log(10) / 10
_LAGS = (1, 2, 3, 4, 6, 8, 12, 16)
_SHAPES = (
    "centroid",
    "spread",
    "spectral_skew",
    "spectral_kurtosis",
    "flatness",
    "entropy",
    "rolloff",
    "tilt",
    "contrast",
    "flux",
    "f1_centroid",
    "f2_centroid",
)
_OF_CEPSTRA, _OF_BANDS = ALL[:6], ("mean", "sd", "change")

NAMES = [
    *named(_SHAPES),
    *named([f"mfcc{order}" for order in range(1, FRONT_END.width)], _OF_CEPSTRA),
    *named([f"mel{band}" for band in range(FRONT_END.bands)], _OF_BANDS),
    *(f"cepstral_distance_{16 * lag}ms" for lag in _LAGS),
    *(f"wavelet_share_{hz}hz" for hz in (0, 125, 250, 500, 1000, 2000)),
]


def describe(log_mel: Floats, wavelets: list[Floats], sounding: Flags) -> np.ndarray:
    # A floor under the peak gives a quiet room and an ordinary one the same valleys.
    log_mel = np.logaddexp(log_mel - log_mel.max(), np.float32(-_RANGE_NATS))
    cepstra = log_mel @ _TRANSFORM
    distances = [
        mean_of(
            np.linalg.norm(cepstra[lag:] - cepstra[:-lag], axis=1)[sounding[lag:] & sounding[:-lag]]
        )
        for lag in _LAGS
    ]
    energies = np.array([level @ level for level in wavelets[:-1]])  # The last is above 4 kHz.
    return np.concatenate(
        [
            summarise(_shapes(log_mel), sounding),
            summarise(cepstra, sounding, _OF_CEPSTRA),
            summarise(log_mel - log_mel[sounding].mean(), sounding, _OF_BANDS),
            distances,
            np.log(energies / (energies.sum() + TINY) + 1e-4),
        ]
    )


def _shapes(log_mel: Floats) -> np.ndarray:
    """A column for each of `_SHAPES`. Frequency is the place on the mel scale, from 0 to 1."""
    shares = np.exp(log_mel / 2)
    shares /= shares.sum(axis=1, keepdims=True)
    log_shares = np.log(shares)
    centroid = shares @ _PLACES
    offsets = _PLACES - centroid[:, None]
    weighted = shares * offsets * offsets
    variance = weighted.sum(axis=1)
    return np.column_stack(
        [
            centroid,
            np.sqrt(variance),
            (weighted * offsets).sum(axis=1) / variance**1.5,
            np.log((weighted * offsets * offsets).sum(axis=1) / variance**2),
            log_shares.mean(axis=1),
            -(shares * log_shares).sum(axis=1),
            (shares.cumsum(axis=1) < 0.85).mean(axis=1),
            log_mel @ (_PLACES - 0.5),
            np.ptp(log_mel, axis=1),
            np.abs(np.diff(shares, axis=0, prepend=shares[:1])).sum(axis=1),
            *(
                shares[:, bands] ** 2 @ _PLACES[bands] / np.square(shares[:, bands]).sum(axis=1)
                for bands in (_FIRST_FORMANT, _SECOND_FORMANT)
            ),
        ]
    )
