"""Synthetic sounds for the voice measures and the speaker check."""

import numpy as np
import soxr

from voxgauge import Scorer
from voxgauge.models.bundle import Bundle, shipped_models
from voxgauge.voice.totals import MeasureTally

SPEECH_MODELS = [name for name in shipped_models() if Bundle.find(name).spec.kind == "speech"]
RATE = 16_000
AH, EE, OO = (730, 1090, 2440, 3500), (270, 2290, 3010, 3700), (300, 870, 2240, 3400)


def vowel(seconds, hz=120.0, formants=AH, *, tremor=0.01, level_dbfs=-20.0):
    """Harmonics through resonances. `tremor` is the share by which the pitch wavers."""
    times = np.arange(int(seconds * RATE)) / RATE
    phase = 2 * np.pi * np.cumsum(hz * (1 + tremor * np.sin(2 * np.pi * 4.3 * times))) / RATE
    samples = np.zeros(len(times))
    for order in range(1, int(4000 / hz)):
        at = order * hz
        gain = np.prod([centre**2 / abs(centre**2 - at**2 + 90j * at) for centre in formants])
        samples += gain / order * np.sin(order * phase)
    return samples / samples.std() * 10 ** (level_dbfs / 20)


def in_a_room(samples, *, margin_s=1.0, noise_dbfs=-60.0):
    padded = np.pad(samples, int(margin_s * RATE))
    return padded + np.random.default_rng(0).normal(0, 10 ** (noise_dbfs / 20), len(padded))


def larger_speaker(speech):
    """Lower in pitch and in every resonance."""
    return soxr.resample(speech, RATE * 0.72, RATE)


def hear(scorer: Scorer, samples):
    return scorer.push(samples) + scorer.flush()


def measure(scorer, samples):
    return MeasureTally(hear(scorer, samples)).measures()
