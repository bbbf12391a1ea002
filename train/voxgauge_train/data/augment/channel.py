"""What a microphone, its amplifier and a codec do to sound."""

import io

import numpy as np
import soundfile
from numpy.random import Generator

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge_train.data.augment.synthetic import log_uniform, random_curve

_CODECS = (("MP3", "MPEG_LAYER_III"), ("OGG", "VORBIS"), ("OGG", "OPUS"), ("WAV", "GSM610"))
_CODEC_ODDS = (0.35, 0.45, 0.05, 0.15)
_GRID_HZ = np.linspace(0, SAMPLE_RATE / 2, 513)


def microphone_response(rng: Generator, bins: int) -> Floats:
    """A random colour, often with the band limits of a cheap microphone or a telephone."""
    hz = _GRID_HZ
    response = random_curve(rng, hz, rng.uniform(0, 5)) * (hz / 1000 + 0.3) ** rng.normal(0, 0.3)
    cheap = rng.random() < 0.4
    low_hz = rng.uniform(150, 450) if cheap else log_uniform(rng, 20, 150)
    high_hz = log_uniform(rng, 2900, 5000) if cheap else log_uniform(rng, 5000, 16_000)
    response /= np.sqrt(1 + (low_hz / (hz + 1)) ** (2 * rng.integers(1, 7)))
    response /= np.sqrt(1 + (hz / high_hz) ** (2 * rng.choice([2, 4, 6, 8, 30])))
    return np.interp(np.linspace(0, hz[-1], bins), hz, response).astype(np.float32)


def overdriven(samples: Floats, over_db: float) -> Floats:
    """Hard clipping at `over_db` under the peak."""
    limit = np.abs(samples).max() * np.float32(10 ** (-over_db / 20))
    return samples.clip(-limit, limit)


def through_codec(rng: Generator, samples: Floats) -> Floats:
    container, codec = _CODECS[rng.choice(len(_CODECS), p=_CODEC_ODDS)]
    encoded = io.BytesIO()
    soundfile.write(encoded, samples, SAMPLE_RATE, codec, format=container)
    encoded.seek(0)
    decoded, _ = soundfile.read(encoded, dtype="float32")
    return np.resize(decoded, len(samples))
