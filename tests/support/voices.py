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


def sung(hz, formants=AH, *, breath_db=-30.0):
    """A voice that follows a pitch given for each sample, with noise so far under it."""
    phase = 2 * np.pi * np.cumsum(hz) / RATE
    samples = np.zeros(len(hz))
    for order in range(1, int(5000 / hz.min())):
        at = order * hz
        gain = np.prod([centre**2 / abs(centre**2 - at**2 + 90j * at) for centre in formants], 0)
        samples += np.where(at < 5000, gain / order, 0) * np.sin(order * phase)
    samples /= samples.std()
    return (samples + np.random.default_rng(1).normal(0, 10 ** (breath_db / 20), len(hz))) / 10


def syllables(starts_s, length_s, hz=120.0):
    """A syllable at each of these times: a burst, a breath, and then the vowel."""
    rng = np.random.default_rng(2)
    sound = vowel(length_s, hz)
    sound *= np.minimum(np.arange(len(sound)) / 240, np.linspace(3, 0, len(sound)).clip(max=1))
    burst = rng.normal(0, 0.03, 400) * np.linspace(1, 0.1, 400)
    samples = np.zeros(int(starts_s[-1] * RATE) + len(sound) + len(burst))
    for start in (np.asarray(starts_s) * RATE).astype(int):
        samples[start : start + len(burst) + len(sound)] += np.r_[burst, sound]
    return samples


def do_task(task, samples, **options):
    """The outcome of one go."""
    scorer = Scorer(task=task, **options)
    hear(scorer, samples)
    return scorer.outcome()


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
