"""Syllable drills, held vowels and glides, made from running speech. None shows its clarity."""

from dataclasses import replace

import numpy as np
import soxr
from numpy.random import Generator
from scipy import ndimage, signal

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge_train.data.activity import FRAME_SAMPLES, frame_power
from voxgauge_train.data.augment.synthetic import log_uniform
from voxgauge_train.data.simulate import speaker, symptoms
from voxgauge_train.data.simulate.delivery import faded, retimed
from voxgauge_train.data.simulate.vocoder import FRAME_S, Voice, synthesise

_SYLLABLE_FRAMES = range(7, 24)


def drill(samples: Floats, rng: Generator) -> Floats | None:
    """One of its syllables, or three in turn, said over and over and never twice alike."""
    level = ndimage.gaussian_filter1d(10 * np.log10(frame_power(samples)), 1)
    dips, _ = signal.find_peaks(-level, prominence=10)
    syllables = [
        samples[start * FRAME_SAMPLES : end * FRAME_SAMPLES]
        for start, end in zip(dips[:-1], dips[1:], strict=True)  # noqa: RUF007
        if end - start in _SYLLABLE_FRAMES and level[start:end].max() > level.max() - 12
    ]
    if not syllables:
        return None
    cycle = rng.choice(len(syllables), 3 if rng.random() < 0.2 else 1)
    period = SAMPLE_RATE / log_uniform(rng, 4 if len(cycle) > 1 else 1.3, 8)
    unevenness, said = rng.uniform(0.02, 0.18), []
    for index in np.resize(cycle, int(rng.uniform(2.5, 5) * SAMPLE_RATE / period)):
        slot = int(period * np.exp(rng.normal(0, unevenness)))
        rate = SAMPLE_RATE * np.exp(rng.normal(0, unevenness / 4))
        syllable = soxr.resample(syllables[index], rate, SAMPLE_RATE, "QQ")
        syllable = retimed(syllable, max(len(syllable) / slot / 0.9, rng.uniform(0.8, 1.1)))[:slot]
        gain = np.exp(rng.normal(0, 2 * unevenness))
        said.append(np.pad(faded(syllable) * gain, (0, slot - len(syllable))))
    return np.concatenate(said).astype(np.float32)


def vowel(voice: Voice, rng: Generator) -> Floats:
    """Held or sliding, high or low, and often rough or with a tremor."""
    held = speaker.held_vowel(voice, rng)
    seconds = np.arange(len(held)) * FRAME_S
    tremor = np.sin(2 * np.pi * rng.uniform(3, 8) * seconds) * rng.choice([0, rng.random()])
    octaves = rng.uniform(-0.2, 1) + 0.12 * tremor
    if rng.random() < 0.35:
        octaves += np.sin(rng.uniform(0.4, 2.5) * seconds + rng.uniform(0, 7)) * rng.uniform(0.3, 1)
    pitch_hz = (held.pitch_hz * 2**octaves).clip(60, 900)
    held = replace(held, pitch_hz=pitch_hz, envelope_db=held.envelope_db + 4 * tremor[:, None])
    return synthesise(symptoms.strained_voice(held, rng.uniform(0, 1), rng))
