"""Draws the unmixed sounds that `streaming.remix` makes scenes from."""

import numpy as np
from numpy.random import Generator

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge_train.data.activity import active_frames
from voxgauge_train.hearing import listeners, scenes
from voxgauge_train.hearing.examples import Ingredients
from voxgauge_train.hearing.material import Material

# A window of the network, and a little before it in which reverberation builds up.
SOUND_SAMPLES = 3 * 2**14


def draw_ingredients(material: Material, rng: Generator) -> Ingredients:
    voices = np.array([_voice(material, rng) for _ in range(2)])
    kind: scenes.Masker = "speech_shaped" if rng.random() < 0.22 else "noise"
    noise = scenes.masker_sound(kind, 1, None, material, SOUND_SAMPLES, rng)
    responses = [_padded(each, scenes.LONGEST_RESPONSE) for each in scenes.responses(material, rng)]
    audiograms = listeners.draw_audiograms(rng)
    return Ingredients(
        voices=voices,
        spoken=np.array([active_frames(voice) for voice in voices], np.float32),
        noise=noise / (noise.std() + 1e-9),
        responses=np.array(responses),
        audiograms=np.array(audiograms, np.float32),
        levels_db_spl=np.array(listeners.draw_levels_db_spl(audiograms, rng), np.float32),
    )


def _voice(material: Material, rng: Generator) -> Floats:
    """One phrase or several. A talker who pauses and goes on is still one talker."""
    speaker = material.speaker(rng)
    voice = material.speech(speaker, SOUND_SAMPLES, rng)
    while len(voice) < 0.9 * SOUND_SAMPLES and rng.random() < 0.8:
        pause = np.zeros(rng.integers(SAMPLE_RATE // 4), np.float32)
        voice = np.concatenate([voice, pause, material.speech(speaker, SOUND_SAMPLES, rng)])
    voice = _padded(scenes.recoloured(voice, rng), SOUND_SAMPLES)
    voice[-160:] *= np.linspace(1, 0, 160)
    return voice


def _padded(samples: Floats, count: int) -> Floats:
    return np.pad(samples, (0, count))[:count]
