"""Simulated hearing aids: noise reduction, amplification, compression and their distortions."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.random import Generator
from scipy import fft, ndimage, signal

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.hearing.loss import FREQUENCIES_HZ, Audiogram
from voxgauge_train.data.augment import channel, synthetic
from voxgauge_train.hearing.scenes import Scene

_FRAME, _HOP = 512, 128
_WINDOW = np.sqrt(np.hanning(_FRAME + 1)[:-1] / 2).astype(np.float32)
_HZ = fft.rfftfreq(_FRAME, 1 / SAMPLE_RATE)
_NAL_R_CORRECTIONS_DB = np.array([-17, -8, 1, -1, -2, -2])


@dataclass(frozen=True, kw_only=True)
class Aid:
    """The stages run in the order of the fields. The defaults change nothing."""

    directivity_db: float = 0.0
    # `subtraction` and `wiener` estimate the noise. The two masks know the speech, and stand in
    # for neural enhancers; `mask_error_db` makes them worse.
    reduction: Literal["none", "subtraction", "wiener", "ratio_mask", "binary_mask"] = "none"
    reduction_db: float = 15.0
    aggression: float = 1.5
    mask_error_db: float = 0.0
    prescription: float = 0.0  # The share of the NAL-R gains.
    colour_db: float = 0.0
    compression_ratio: float = 1.0
    compression_bands: int = 6
    release_s: float = 0.06
    low_hz: float = 0.0
    high_hz: float = np.inf
    clipping_db: float = 0.0  # Under the peak.
    bits: int | None = None
    codec: bool = False

    @classmethod
    def draw(cls, rng: Generator) -> "Aid":
        def sometimes(share: float, value: float, otherwise: float = 0.0) -> float:
            return value if rng.random() < share else otherwise

        if rng.random() < 0.18:
            return cls()
        reductions = ("none", "subtraction", "wiener", "ratio_mask", "binary_mask")
        return cls(
            reduction=rng.choice(reductions, p=[0.5, 0.14, 0.14, 0.15, 0.07]),
            reduction_db=rng.uniform(6, 35),
            aggression=synthetic.log_uniform(rng, 0.7, 5),
            mask_error_db=sometimes(0.7, rng.uniform(0, 12)),
            prescription=sometimes(0.6, rng.uniform(0.4, 1.4)),
            colour_db=sometimes(0.4, rng.uniform(0, 6)),
            compression_ratio=sometimes(0.4, synthetic.log_uniform(rng, 1.3, 8), 1.0),
            compression_bands=int(rng.choice([1, 2, 4, 6, 8, 16])),
            release_s=synthetic.log_uniform(rng, 0.01, 0.4),
            low_hz=sometimes(0.2, synthetic.log_uniform(rng, 100, 900)),
            high_hz=sometimes(0.25, 7500 - 6700 * rng.random() ** 1.5, np.inf),
            clipping_db=sometimes(0.2, rng.uniform(3, 38)),
            bits=int(rng.integers(3, 9)) if rng.random() < 0.03 else None,
            codec=rng.random() < 0.05,
        )

    @property
    def knows_target(self) -> bool:
        return self.reduction in ("ratio_mask", "binary_mask")

    def process(self, scene: Scene, snr_db: float, fitted: Audiogram, rng: Generator) -> Floats:
        """The aid's output, peaking at 0.5."""
        mixed = scene.mixed(snr_db + self.directivity_db)
        spectra = _analyse(mixed)
        if self.reduction != "none":
            spectra *= self._reduction_gains(spectra, scene, rng)
        spectra *= self._shape(fitted, rng)
        if self.compression_ratio > 1:
            spectra *= self._compression_gains(np.abs(spectra) ** 2)
        spectra /= np.hypot(1, (self.low_hz / (_HZ + 1)) ** 4).astype(np.float32)
        spectra /= np.hypot(1, (_HZ / self.high_hz) ** rng.choice([4, 8, 20])).astype(np.float32)
        output = channel.overdriven(_synthesise(spectra)[: len(mixed)], self.clipping_db)
        output *= 0.5 / np.abs(output).max()
        if self.bits:
            output = np.round(output * 2**self.bits) / 2**self.bits
        return channel.through_codec(rng, output) if self.codec else output

    def _reduction_gains(self, spectra: np.ndarray, scene: Scene, rng: Generator) -> Floats:
        power = np.abs(spectra) ** 2 + 1e-12
        if self.reduction in ("subtraction", "wiener"):
            noise = ndimage.uniform_filter1d(np.quantile(power[::3], 0.3, axis=0), 3) * 2
            excess = power / (self.aggression * noise)
            if self.reduction == "subtraction":
                gains = np.sqrt(np.maximum(1 - 1 / excess, 0))
            else:
                snr = signal.lfilter([0.25], [1, -0.75], np.maximum(excess - 1, 0), axis=0)
                gains = snr / (1 + snr)
        else:
            wanted = _analyse(scene.early)
            speech, rest = (
                ndimage.uniform_filter(np.abs(part) ** 2, (3, rng.choice([1, 3, 7]))).clip(1e-12)
                for part in (wanted, spectra - wanted)
            )
            error = ndimage.uniform_filter(rng.standard_normal(power.shape, np.float32), (7, 11))
            snr = speech / rest * 10 ** (error / error.std() * self.mask_error_db / 10)
            snr /= self.aggression
            gains = np.sqrt(snr / (1 + snr)) if self.reduction == "ratio_mask" else snr > 0.3
        return np.asarray(np.maximum(gains, 10 ** (-self.reduction_db / 20)), np.float32)

    def _shape(self, fitted: Audiogram, rng: Generator) -> Floats:
        nal_r = 0.05 * sum(fitted[1:4]) + 0.31 * np.array(fitted) + _NAL_R_CORRECTIONS_DB
        gains_db = self.prescription * np.interp(_HZ, FREQUENCIES_HZ, nal_r.clip(min=0))
        colour = synthetic.random_curve(rng, _HZ, self.colour_db)
        return np.asarray(10 ** (gains_db / 20) * colour, np.float32)

    def _compression_gains(self, power: Floats) -> Floats:
        """Each band is compressed from 20 dB under its mean level, with an instant attack."""
        places = np.log(_HZ + 300)
        centres = np.linspace(places[0], places[-1], self.compression_bands)
        weights = np.array(
            [np.interp(places, centres, row) for row in np.eye(len(centres))], np.float32
        )
        bands = power @ weights.T + 1e-12
        level_db = 10 * np.log10(bands / bands.mean(axis=0))
        decay_db = np.arange(len(bands))[:, None] * (10 * _HOP / SAMPLE_RATE / self.release_s)
        level_db = np.maximum.accumulate(level_db + decay_db) - decay_db
        gains_db = np.maximum(level_db, -20) * (1 / self.compression_ratio - 1)
        return np.asarray(10 ** (gains_db.astype(np.float32) @ weights / 20))


# The systems that the evaluation ranks.
SYSTEMS = {
    "unaided": Aid(),
    "linear": Aid(prescription=1),
    "slow_compression": Aid(prescription=1, compression_ratio=2, release_s=0.3),
    "fast_compression": Aid(
        prescription=1, compression_ratio=5, compression_bands=16, release_s=0.02
    ),
    "directional": Aid(prescription=1, directivity_db=5),
    "subtraction": Aid(prescription=1, reduction="subtraction", reduction_db=25, aggression=3),
    "wiener": Aid(prescription=1, reduction="wiener", reduction_db=12),
    "ratio_mask": Aid(prescription=1, reduction="ratio_mask", reduction_db=25),
    "poor_binary_mask": Aid(
        prescription=1, reduction="binary_mask", reduction_db=30, mask_error_db=10
    ),
    "light_clipping": Aid(prescription=1, clipping_db=14),
    "heavy_clipping": Aid(prescription=1, clipping_db=30),
    "narrow_band": Aid(prescription=1, low_hz=400, high_hz=2000),
}


def _analyse(samples: Floats) -> np.ndarray:
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, _FRAME), _FRAME)[::_HOP]
    return np.asarray(fft.rfft(frames * _WINDOW))


def _synthesise(spectra: np.ndarray) -> Floats:
    frames = (fft.irfft(spectra) * _WINDOW).reshape(len(spectra), -1, _HOP)
    samples = np.zeros((len(frames) + _FRAME // _HOP, _HOP), np.float32)
    for part in range(_FRAME // _HOP):
        samples[part : part + len(frames)] += frames[:, part]
    return samples.ravel()[_FRAME:]
