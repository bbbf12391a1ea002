"""Turns one healthy excerpt into what another speaker, healthy or impaired, might have said."""

from collections.abc import Mapping

import numpy as np
import soxr
from numpy.random import Generator

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge_train.data.augment.synthetic import log_uniform
from voxgauge_train.data.simulate import symptoms
from voxgauge_train.data.simulate.vocoder import FRAME_S, HZ, Voice

_LEAST_SYMPTOMS = 3
# Every symptom at full strength at once would be far beyond any speech that people produce.
_FULL_DEGREE = 0.72


def respeeded(samples: Floats, rng: Generator) -> Floats:
    """A larger or smaller speaker, without a vocoder."""
    speed = log_uniform(rng, 0.86, 1.14)
    return np.asarray(soxr.resample(samples, SAMPLE_RATE * speed, SAMPLE_RATE))


def healthy_variant(voice: Voice, rng: Generator, *, word: bool) -> Voice:
    """Another pitch, vocal tract and pace. Age, care and a pause for thought are not dysarthria."""
    pitch = log_uniform(rng, 0.72, 1.3)
    tract = pitch**0.25 * log_uniform(rng, 0.92, 1.08)
    voice = Voice(
        voice.pitch_hz * pitch,
        symptoms.warp_frequency(voice.envelope_db, HZ / tract),
        voice.noisiness,
    )
    # A word on its own is spoken more slowly than the same word in a sentence.
    pace = log_uniform(rng, 0.95, 1.5) if word else log_uniform(rng, 0.82, 1.25)
    voice = symptoms.stretched(voice, np.full(len(voice), pace))
    for habit in (symptoms.strained_voice, symptoms.monotony, symptoms.halting):
        if rng.random() < 0.25:
            voice = habit(voice, rng.uniform(0, 0.25), rng)
    return voice


def impaired(
    voice: Voice,
    degree: float,
    rng: Generator,
    possible: Mapping[symptoms.Symptom, float] = symptoms.SYMPTOMS,
) -> tuple[Voice, dict[str, float]]:
    """A random mix of symptoms, stronger with `degree` (0 to 1), and the strength of each."""
    odds = np.array(list(possible.values()))
    while (present := rng.random(len(odds)) < odds).sum() < _LEAST_SYMPTOMS:
        pass
    weights = present * rng.uniform(0.5, 1.3, len(odds))
    # A few strong symptoms are as severe as many weaker ones.
    strengths = (_FULL_DEGREE * degree * weights * (odds.sum() / weights.sum()) ** 0.6).clip(
        max=1.2
    )
    for symptom, strength in zip(possible, strengths, strict=True):
        if strength:
            voice = symptom(voice, strength, rng)
    names = [symptom.__name__ for symptom in possible]
    return voice, dict(zip(names, strengths.tolist(), strict=True))


def held_vowel(voice: Voice, rng: Generator) -> Voice:
    """One of the loudest moments, held for seconds. It says nothing about articulation."""
    frames = int(rng.uniform(2.2, 5) / FRAME_S)
    loudest = np.argsort(voice.level_db + 100 * voice.voiced)[-20:]
    drift = rng.uniform(0, 0.7) * symptoms.wander(rng, frames, 0.6)
    held = voice.at((rng.choice(loudest) + drift).clip(0, len(voice) - 1))
    pitch = np.full(frames, max(70.0, held.pitch_hz.max()) * log_uniform(rng, 0.8, 1.3))
    edge = np.minimum(np.arange(frames), np.arange(frames)[::-1]).clip(max=8) * 5 - 40
    held = Voice(pitch, held.envelope_db + edge[:, None], held.noisiness)
    return symptoms.strained_voice(held, log_uniform(rng, 0.08, 0.7), rng)
