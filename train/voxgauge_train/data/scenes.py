"""Stretches of sound as a monitor hears them, with the truth about each 64 ms."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import signal

from voxgauge.features import SAMPLE_RATE, STEP_SAMPLES, Floats
from voxgauge.gate.detector import FRONT_END
from voxgauge_train.data.activity import FRAME_SAMPLES, active_frames, frame_power
from voxgauge_train.data.augment import Acoustics
from voxgauge_train.data.corpora import Clip, load_audio

# Rumble and hiss outside this band do not hide speech, so they do not count as noise.
_SPEECH_BAND = signal.butter(
    2, [FRONT_END.low_hz, FRONT_END.high_hz], "bandpass", fs=SAMPLE_RATE, output="sos"
)
_SNR_RANGE_DB = (-10, 30)
_PAUSE_SHARE = 0.15
_VOWEL_SHARE = 0.1


@dataclass(frozen=True)
class Scene:
    samples: Floats
    speaking: NDArray[np.bool_]
    speech_power: np.ndarray
    noise_power: np.ndarray
    overdrive_db: float

    def snr_db(self, steps: slice) -> float:
        """Speech against the noise that sounds with it, over these steps."""
        speech, noise = (
            power[steps][self.speaking[steps]].sum() + 1e-12
            for power in (self.speech_power, self.noise_power)
        )
        return float(np.clip(10 * np.log10(speech / noise), *_SNR_RANGE_DB))


def speech_scene(
    dry: Floats,
    acoustics: Acoustics,
    rng: Generator,
    *,
    snr_db: float | None = None,
    overdrive_db: float | None = None,
    reverberant: bool | None = None,
) -> Scene:
    dry = np.pad(dry, (0, -len(dry) % STEP_SAMPLES))
    heard = acoustics.degrade(
        dry, rng, snr_db=snr_db, overdrive_db=overdrive_db, reverberant=reverberant
    )
    # Digital silence would pass for the noise floor.
    sounding = np.repeat(frame_power(dry) > 1e-13, FRAME_SAMPLES)
    active = np.zeros(len(dry) // FRAME_SAMPLES, bool)
    active[sounding[::FRAME_SAMPLES]] = active_frames(dry[sounding])
    speech, noise = (
        frame_power(signal.sosfilt(_SPEECH_BAND, part), STEP_SAMPLES)
        for part in (heard.speech, heard.noise)
    )
    speaking = active.reshape(len(speech), -1).mean(axis=1) >= 0.5
    return Scene(heard.samples, speaking, speech, noise, heard.overdrive_db)


def speechless_scene(
    steps: int,
    healthy: Sequence[Clip],
    vowels: Sequence[Path],
    acoustics: Acoustics,
    rng: Generator,
) -> Scene:
    """Noise or music, the breaths and rustles between a reader's phrases, or a held vowel."""
    count, kind = steps * STEP_SAMPLES, rng.random()
    dry = acoustics.noise(count, rng)
    if kind < _PAUSE_SHARE:
        pauses = _pauses(load_audio(healthy[int(rng.integers(len(healthy)))].path))
        dry = np.resize(pauses, count) if len(pauses) > count / 8 and pauses.any() else dry
    elif kind < _PAUSE_SHARE + _VOWEL_SHARE and vowels:
        dry = np.resize(load_audio(vowels[int(rng.integers(len(vowels)))]), count)
    heard = acoustics.degrade(dry, rng, snr_db=rng.uniform(10, 70))
    nothing = np.zeros(steps)
    return Scene(heard.samples, nothing > 0, nothing, nothing, heard.overdrive_db)


def _pauses(samples: Floats) -> Floats:
    near_speech = np.convolve(active_frames(samples), np.ones(13), "same") > 0
    return samples[: len(near_speech) * FRAME_SAMPLES][~np.repeat(near_speech, FRAME_SAMPLES)]
