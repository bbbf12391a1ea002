"""Changes to a recording that leave the speech as it was, and so must leave the score."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy import ndimage, signal

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge_train.data.activity import FRAME_SAMPLES, active_frames, speech_power
from voxgauge_train.data.augment import Acoustics
from voxgauge_train.data.augment.channel import overdriven

Condition = Callable[[Floats, Acoustics, Generator], np.ndarray]

_CHEAP_MICROPHONE = signal.butter(4, [300, 3400], "bandpass", fs=SAMPLE_RATE, output="sos")
_PAUSE_MARGIN_FRAMES = 15


def with_noise(samples: Floats, noise: np.ndarray, snr_db: float) -> np.ndarray:
    """The ratio is of the speech while speaking to the noise over the whole recording."""
    noise = np.resize(noise, len(samples))
    gain = np.sqrt(speech_power(samples) / (noise.var() + 1e-12) * 10 ** (-snr_db / 10))
    return np.asarray(samples + gain * noise)


def household_noise(samples: Floats, acoustics: Acoustics, rng: Generator) -> np.ndarray:
    return with_noise(samples, _noise(acoustics, rng), 10)


def room(samples: Floats, acoustics: Acoustics, rng: Generator) -> np.ndarray:
    responses = acoustics.rooms[rng.integers(len(acoustics.rooms))]
    return np.asarray(signal.fftconvolve(samples, responses[rng.integers(len(responses))]))


def band_limit(samples: Floats, acoustics: Acoustics, rng: Generator) -> np.ndarray:
    return np.asarray(signal.sosfilt(_CHEAP_MICROPHONE, samples))


def quieter(samples: Floats, acoustics: Acoustics, rng: Generator) -> np.ndarray:
    """20 dB down, and rounded to 16 bits as a microphone would deliver it."""
    return np.asarray(np.round(samples * 0.1 * 32768) / 32768)


def dc_offset(samples: Floats, acoustics: Acoustics, rng: Generator) -> np.ndarray:
    return np.asarray(samples * 0.1 - 0.05)


def mains_buzz(samples: Floats, acoustics: Acoustics, rng: Generator) -> np.ndarray:
    """A sawtooth or square wave 15 dB under the speech."""
    phases = 2 * np.pi * rng.choice([50, 60]) * np.arange(len(samples)) / SAMPLE_RATE
    return with_noise(samples, (signal.sawtooth, signal.square)[rng.integers(2)](phases), 15)


def quiet_room(samples: Floats, acoustics: Acoustics, rng: Generator) -> np.ndarray:
    """The pauses 40 dB down."""
    near_speech = np.resize(np.repeat(_near_speech(samples, 4), FRAME_SAMPLES), len(samples))
    return np.asarray(samples * ndimage.uniform_filter1d(np.where(near_speech, 1, 0.01), 512))


def buried(samples: Floats, acoustics: Acoustics, rng: Generator) -> np.ndarray:
    return with_noise(samples, _noise(acoustics, rng), rng.uniform(-10, 0))


def clipped(samples: Floats, acoustics: Acoustics, rng: Generator) -> np.ndarray:
    return overdriven(samples, rng.uniform(20, 40))


def common_floor(samples: Floats, acoustics: Acoustics, rng: Generator) -> np.ndarray:
    """Bring the noise floor up to 25 dB under the speech, whatever it was."""
    pause = pauses(samples)
    present = pause.var() / speech_power(samples) if len(pause) else 0
    missing = max(10**-2.5 - present, 1e-9)
    pink = signal.lfilter([1], [1, -0.8], rng.normal(size=len(samples)))
    return with_noise(samples, pink, -10 * np.log10(missing))


def pauses(samples: Floats) -> Floats:
    """What is left when the speech, and a quarter of a second around it, is cut out."""
    near_speech = np.repeat(_near_speech(samples, _PAUSE_MARGIN_FRAMES), FRAME_SAMPLES)
    return samples[: len(near_speech)][~near_speech]


def _near_speech(samples: Floats, margin_frames: int) -> np.ndarray:
    return np.asarray(ndimage.maximum_filter1d(active_frames(samples), 2 * margin_frames + 1))


def _noise(acoustics: Acoustics, rng: Generator) -> Floats:
    noise = acoustics.noises[rng.integers(len(acoustics.noises))]
    # Short events are padded with digital silence, where an excerpt would hold no noise at all.
    return np.trim_zeros(np.where(np.abs(noise) > 1e-4, noise, 0))


HARMLESS: tuple[Condition, ...] = (
    household_noise,
    room,
    band_limit,
    quieter,
    dc_offset,
    mains_buzz,
    quiet_room,
)
RUINOUS: tuple[Condition, ...] = (buried, clipped)
