"""Puts clean speech in a random room, with noise, through a random microphone."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import soxr
from numpy.random import Generator
from scipy import fft

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge_train.data.activity import speech_power
from voxgauge_train.data.augment import channel, synthetic
from voxgauge_train.data.augment.library import Part, read_part

_SYNTHETIC_SAMPLES = 6 * SAMPLE_RATE
_SYNTHETIC_COUNTS = {synthetic.music: 300, synthetic.bursts: 200, synthetic.calls: 100}


@dataclass(frozen=True)
class Degraded:
    samples: Floats
    # The two parts of `samples`, before any clipping or codec.
    speech: Floats
    noise: Floats
    overdrive_db: float


@dataclass(frozen=True)
class Acoustics:
    noises: list[Floats]
    rooms: list[list[Floats]]  # Each room's responses, starting at the direct sound.

    @classmethod
    def load(
        cls, noise_dir: Path | None, rooms_dir: Path | None, part: Part = "training"
    ) -> "Acoustics":
        noises = read_part(noise_dir, part) if noise_dir else {}
        rooms = read_part(rooms_dir, part) if rooms_dir else {}
        return cls(
            [clip[:, 0] for clips in noises.values() for clip in clips if clip[:, 0].any()],
            [
                [ear[max(0, np.abs(ear).argmax() - 8) :] for heard in room for ear in heard.T]
                for room in rooms.values()
            ],
        )

    def degrade(
        self,
        samples: Floats,
        rng: Generator,
        *,
        snr_db: float | None = None,
        overdrive_db: float | None = None,
        reverberant: bool | None = None,
    ) -> Degraded:
        """The same length and timing. Unless told otherwise, the speech stays fit to judge."""
        if snr_db is None:
            snr_db = rng.uniform(4, 22) if rng.random() < 0.6 else rng.uniform(22, 60)
        if overdrive_db is None:
            overdrive_db = rng.uniform(0, 17) if rng.random() < 0.1 else 0.0
        if reverberant is None:
            reverberant = rng.random() < 0.55
        count = len(samples)
        room = self.room(rng) if reverberant else np.zeros(0, np.float32)
        size = fft.next_fast_len(count + len(room) + 512, real=True)
        microphone = channel.microphone_response(rng, size // 2 + 1)
        heard = fft.rfft(samples, size) * (fft.rfft(room, size) if reverberant else 1)
        speech = fft.irfft(heard * microphone, size)[:count]
        noise = fft.irfft(fft.rfft(self.noise(size, rng)) * microphone, size)[:count]
        noise *= np.sqrt(speech_power(speech) / (noise.var() + 1e-20) * 10 ** (-snr_db / 10))
        gain = np.float32(0.7 / (np.abs(speech + noise).max() + 1e-20))
        mixed = channel.overdriven((speech + noise) * gain, overdrive_db)
        if rng.random() < 0.08:
            mixed = channel.through_codec(rng, mixed)
        return Degraded(mixed, speech * gain, noise * gain, overdrive_db)

    def room(self, rng: Generator) -> Floats:
        if not self.rooms or rng.random() < 0.35:
            return synthetic.room(rng)
        responses = self.rooms[rng.integers(len(self.rooms))]
        return responses[rng.integers(len(responses))]

    def noise(self, count: int, rng: Generator) -> Floats:
        """A recorded or made-up sound over a steady floor, at about unit power."""
        floor = _looped(self._steady[rng.integers(len(self._steady))], count, rng)
        kind = rng.random()
        if kind < 0.1:
            return synthetic.mains_buzz(rng, count) + 0.03 * floor / floor.std()
        if kind < 0.27:
            return floor / floor.std()
        library = self.noises if self.noises and kind < 0.76 else self._made_up
        # Long recordings hold more variety, but must not crowd out the short ones.
        odds = np.sqrt([len(sound) for sound in library])
        sound = library[rng.choice(len(library), p=odds / odds.sum())]
        speed = synthetic.log_uniform(rng, 0.75, 1.35) if rng.random() < 0.6 else 1.0
        excerpt = _looped(sound, int(count * speed) + 8, rng)
        excerpt = soxr.resample(excerpt, SAMPLE_RATE * speed, SAMPLE_RATE, "QQ")[:count]
        floor *= 10 ** (rng.uniform(-55, -12) / 20) / floor.std()
        return np.asarray(excerpt / (excerpt.std() + 1e-6) + floor, np.float32)

    def prepare(self) -> None:
        """Make the made-up sounds now, so that forked workers share them."""
        _ = self._steady, self._made_up

    @cached_property
    def _steady(self) -> list[Floats]:
        rng = np.random.default_rng(1)
        return [synthetic.steady_noise(rng, _SYNTHETIC_SAMPLES) for _ in range(400)]

    @cached_property
    def _made_up(self) -> list[Floats]:
        rng = np.random.default_rng(0)
        return [
            make(rng, _SYNTHETIC_SAMPLES)
            for make, count in _SYNTHETIC_COUNTS.items()
            for _ in range(count)
        ]


def _looped(sound: Floats, count: int, rng: Generator) -> Floats:
    start = rng.integers(len(sound))
    head = sound[start : start + count]
    return np.concatenate([head, np.resize(sound[:count], count - len(head))])
