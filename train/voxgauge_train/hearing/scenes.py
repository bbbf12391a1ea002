"""What reaches one ear: a sentence in a room, and whatever competes with it."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import soxr
from numpy.random import Generator
from scipy import fft, ndimage

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge_train.data.activity import speech_power
from voxgauge_train.data.augment import synthetic
from voxgauge_train.hearing.material import Material

Masker = Literal["noise", "speech_shaped", "babble", "talker"]
MASKERS: tuple[Masker, ...] = get_args(Masker)
BABBLE_VOICES = (2, 3, 4, 6, 8)
_MASKER_ODDS = (0.52, 0.16, 0.2, 0.12)
# Without the reference, nothing says which of two voices is the target except that it is louder.
_LOWEST_TALKER_SNR_DB = -2.0
_EARLY_SAMPLES = SAMPLE_RATE // 40
LONGEST_RESPONSE = int(0.8 * SAMPLE_RATE)


@dataclass(frozen=True)
class Sentence:
    speaker: str
    dry: Floats  # At unit power while it lasts, with silence before and after.

    @classmethod
    def draw(cls, material: Material, rng: Generator) -> "Sentence":
        speaker = material.speaker(rng)
        if material.part == "training":
            seconds = rng.uniform(0.6, 1.8) if rng.random() < 0.1 else rng.uniform(1.8, 3.2)
        else:
            seconds = rng.uniform(2, 5)
        speech = material.speech(speaker, int(seconds * SAMPLE_RATE), rng)
        margins = [rng.choice([0.1, 0.5, 1.5], p=[0.5, 0.35, 0.15]) * rng.random() for _ in "ab"]
        dry = np.pad(speech, [int((0.05 + margin) * SAMPLE_RATE) for margin in margins])
        return cls(speaker, recoloured(dry, rng) if material.part == "training" else dry)


@dataclass(frozen=True)
class Scene:
    """All three signals are as long as the sentence. `speech` and `noise` are at unit power."""

    speech: Floats
    early: Floats  # The direct sound and first reflections, which an ideal enhancer would keep.
    noise: Floats
    masker: Masker
    voices: int = 0  # In the masker.

    @classmethod
    def draw(
        cls,
        sentence: Sentence,
        material: Material,
        rng: Generator,
        masker: Masker | None = None,
        voices: int | None = None,
    ) -> "Scene":
        """The masker, and the voices in babble, are random unless they are given."""
        count, (target, other) = len(sentence.dry), responses(material, rng)
        size = fft.next_fast_len(count + len(target), real=True)
        spectrum = fft.rfft(sentence.dry, size)
        speech, early = (
            fft.irfft(spectrum * fft.rfft(response, size), size)[:count]
            for response in (target, target[:_EARLY_SAMPLES])
        )
        masker = masker or MASKERS[rng.choice(len(MASKERS), p=_MASKER_ODDS)]
        in_babble = 0 if masker == "noise" else voices or int(rng.choice(BABBLE_VOICES))
        voices = in_babble if masker == "babble" else int(masker == "talker")
        # The convolution wraps round, so that the masker's reverberation is there from the start.
        sound = masker_sound(masker, voices, sentence.speaker, material, size, rng)
        noise = fft.irfft(fft.rfft(sound) * fft.rfft(other, size), size)[:count]
        noise += np.float32(1e-3 * noise.std() + 1e-9) * rng.standard_normal(count, np.float32)
        scale = np.float32(speech_power(speech) ** -0.5)
        return cls(speech * scale, early * scale, noise / noise.std(), masker, voices)

    def draw_snr_db(self, rng: Generator) -> float:
        if rng.random() < 0.12:
            return rng.uniform(20, 50)
        if self.masker == "talker":
            return rng.uniform(_LOWEST_TALKER_SNR_DB, 20)
        return rng.triangular(-15, 5, 24)

    def mixed(self, snr_db: float) -> Floats:
        return self.speech + self.noise * np.float32(10 ** (-snr_db / 20))


def recoloured(dry: Floats, rng: Generator) -> Floats:
    """Often as if through another microphone. Silence and the power of the rest are kept."""
    if rng.random() >= 0.6:
        return dry
    size = fft.next_fast_len(len(dry) + 256, real=True)
    curve = synthetic.random_curve(rng, fft.rfftfreq(size, 1 / SAMPLE_RATE), 3.0)
    dry = fft.irfft(fft.rfft(dry, size) * curve, size)[: len(dry)] * (dry != 0)
    return np.asarray(dry / dry[dry != 0].std())


def responses(material: Material, rng: Generator) -> list[Floats]:
    """From two places in a room to the same ear."""
    kind = rng.random()
    if kind < 0.3:
        return [np.ones(1, np.float32)] * 2
    if kind < 0.45 and material.part == "training":
        return [synthetic.room(rng)[:LONGEST_RESPONSE] for _ in range(2)]
    rooms = list(material.rooms.values())
    odds = np.sqrt([len(room) for room in rooms])
    room, ear = rooms[rng.choice(len(rooms), p=odds / odds.sum())], rng.integers(2)
    pair = []
    for index in rng.choice(len(room), 2, replace=len(room) < 2):
        response = room[index][:, ear % room[index].shape[1]]
        onset = np.argmax(np.abs(response) > 0.3 * np.abs(response).max())
        pair.append(response[max(0, onset - 16) :][:LONGEST_RESPONSE])
    return _rebuilt(pair, rng) if material.part == "training" and rng.random() < 0.6 else pair


def _rebuilt(pair: list[Floats], rng: Generator) -> list[Floats]:
    """The same room at another size, with other walls, and at other distances."""
    rate, damping = round(SAMPLE_RATE * rng.uniform(0.8, 1.3), -2), rng.uniform(-1.5, 6)
    rebuilt = []
    for response in pair:
        response = soxr.resample(response, SAMPLE_RATE, rate)[:LONGEST_RESPONSE]
        seconds = np.arange(len(response), dtype=np.float32) / SAMPLE_RATE
        reflections_db = np.interp(seconds, [0.003, 0.005], [0, rng.uniform(-8, 6)])
        gains = 10 ** (reflections_db / 20) * np.exp(-damping * seconds)
        rebuilt.append((response * gains).astype(np.float32))
    return rebuilt


def masker_sound(
    kind: Masker, voices: int, besides: str | None, material: Material, count: int, rng: Generator
) -> Floats:
    """`count` samples, without the voice of the speaker named by `besides`."""
    if kind == "noise":
        if material.part == "training":
            return material.acoustics.noise(count, rng)
        sounds = material.acoustics.noises
        sound = sounds[rng.integers(len(sounds))]
        return np.resize(np.roll(sound, -np.argmax(np.abs(sound)) + rng.integers(count)), count)
    sound = np.zeros(count, np.float32)
    for _ in range(max(voices, 1)):
        voice = material.speech(material.speaker(rng, besides), count, rng)
        sound += np.roll(np.resize(voice, count), rng.integers(count))
    if kind != "speech_shaped":
        return sound
    shape = ndimage.uniform_filter1d(np.abs(fft.rfft(sound)), count // 50)
    noise = fft.irfft(fft.rfft(rng.standard_normal(count, np.float32)) * shape, count)
    if rng.random() < 0.3:
        cycles = synthetic.log_uniform(rng, 1, 16) * np.arange(count) / SAMPLE_RATE + rng.random()
        noise *= 1 + rng.uniform(0.4, 1) * np.sin(2 * np.pi * cycles)
    return np.asarray(noise, np.float32)
