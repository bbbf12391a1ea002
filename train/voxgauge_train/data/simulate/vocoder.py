"""Speech as pitch, spectral envelope and noisiness every 10 ms, through the WORLD vocoder."""

from dataclasses import dataclass

import numpy as np
import pyworld

from voxgauge.features import SAMPLE_RATE, Floats

FRAME_S = 0.01
# Half of WORLD's resolution: plenty for an envelope, and twice as fast to synthesise.
HZ = np.linspace(0, SAMPLE_RATE / 2, 257)


@dataclass(frozen=True)
class Voice:
    pitch_hz: np.ndarray  # (frames,), zero where unvoiced.
    envelope_db: np.ndarray  # (frames, bins)
    noisiness: np.ndarray  # (frames, bins), 0 to 1.

    def __len__(self) -> int:
        return len(self.pitch_hz)

    @property
    def voiced(self) -> np.ndarray:
        return np.asarray(self.pitch_hz > 0)

    @property
    def level_db(self) -> np.ndarray:
        return np.asarray(10 * np.log10(np.mean(10 ** (self.envelope_db / 10), axis=1)))

    def at(self, positions: np.ndarray) -> "Voice":
        """The voice at fractional frame positions."""
        before = positions.astype(int).clip(0, len(self) - 1)
        after = np.minimum(before + 1, len(self) - 1)
        share = (positions - before).clip(0, 1).astype(np.float32)
        nearest = np.where(share < 0.5, before, after)
        glide = self.pitch_hz[before] * (1 - share) + self.pitch_hz[after] * share
        first, second = self.envelope_db[before], self.envelope_db[after]
        return Voice(
            np.where(self.voiced[before] & self.voiced[after], glide, self.pitch_hz[nearest]),
            first + (second - first) * share[:, None],
            self.noisiness[nearest],
        )


def analyse(samples: Floats) -> Voice:
    signal = samples.astype(np.float64)
    pitch, times = pyworld.dio(
        signal, SAMPLE_RATE, f0_ceil=500, frame_period=FRAME_S * 1000, speed=4, allowed_range=0.2
    )
    pitch = pyworld.stonemask(signal, pitch, times, SAMPLE_RATE)
    envelope = pyworld.cheaptrick(signal, pitch, times, SAMPLE_RATE)[:, ::2]
    noisiness = pyworld.d4c(signal, pitch, times, SAMPLE_RATE, threshold=0.5)[:, ::2]
    return Voice(
        np.where(noisiness[:, 0] > 0.99, 0, pitch),
        (10 * np.log10(envelope + 1e-14)).astype(np.float32),
        noisiness.astype(np.float32),
    )


def synthesise(voice: Voice) -> Floats:
    parts = (voice.pitch_hz, 10 ** (voice.envelope_db / 10), voice.noisiness.clip(0.001, 0.999999))
    doubles = [np.ascontiguousarray(part, np.float64) for part in parts]
    return np.asarray(pyworld.synthesize(*doubles, SAMPLE_RATE, FRAME_S * 1000), np.float32)
