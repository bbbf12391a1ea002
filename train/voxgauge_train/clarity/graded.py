"""Hears real speakers of known severity as they are, and under each of several changes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import fft, signal
from tqdm import tqdm

from voxgauge.features import Floats
from voxgauge_train.clarity.reader import Reader
from voxgauge_train.data.augment import Acoustics, channel, synthetic
from voxgauge_train.data.corpora import Clip, load_audio
from voxgauge_train.data.simulate import delivery, garble
from voxgauge_train.evaluation.validity.conditions import Condition, quiet_room, with_noise

PLAIN, BACKWARDS, BLURRED = "plain", "backwards", "blurred"
# Of each speaker, so many are heard plainly, and so many of those under every change.
_PLAIN_CLIPS = {"sentence": 100, "word": 120}
_CHANGED_CLIPS = {"sentence": 30, "word": 8}


def _coloured(samples: Floats, acoustics: Acoustics, rng: Generator) -> np.ndarray:
    spectrum = fft.rfft(samples, size := fft.next_fast_len(len(samples) + 512, real=True))
    return np.asarray(fft.irfft(spectrum * channel.microphone_response(rng, len(spectrum)), size))


def _paced(lowest: float, highest: float) -> Condition:
    return lambda x, _, rng: delivery.retimed(
        x, rng.uniform(lowest, highest), int(rng.integers(140, 500))
    )


CHANGES: dict[str, Condition] = {
    "slower": _paced(0.55, 0.7),
    "much_slower": _paced(0.4, 0.5),
    "faster": _paced(1.3, 1.5),
    "drawn_out": lambda x, _, rng: delivery.drawn_out(x, rng),
    "paused": lambda x, _, rng: delivery.with_pauses(x, rng),
    "noise": lambda x, a, rng: with_noise(x, a.noise(len(x), rng), rng.uniform(7, 15)),
    "buzz": lambda x, _, rng: with_noise(x, synthetic.mains_buzz(rng, len(x)), rng.uniform(8, 18)),
    "sharp_buzz": lambda x, _, rng: with_noise(
        x, synthetic.sharp_buzz(rng, len(x)), rng.uniform(7, 16)
    ),
    "room": lambda x, a, rng: signal.fftconvolve(x, a.room(rng)),
    "microphone": _coloured,
    "quiet_room": quiet_room,
    # These must matter.
    BACKWARDS: lambda x, _, rng: x[::-1],
    BLURRED: lambda x, _, rng: garble.blurred(x, rng),
}


@dataclass(frozen=True)
class Graded:
    """A row for each hearing that got a score."""

    about: pd.DataFrame  # Its `clip`, `speaker`, `label`, `kind` and `change`.
    rows: np.ndarray

    @classmethod
    def hear(
        cls, reader: Reader, clips: Sequence[Clip], acoustics: Acoustics, rng: Generator
    ) -> "Graded":
        about, rows, counts = [], [], Counter[tuple[str, str]]()
        for index in tqdm(rng.permutation(len(clips)), "graded", disable=None):
            clip = clips[index]
            key = clip.speaker, (kind := clip.prompt_kind or "sentence")
            if counts[key] >= _PLAIN_CLIPS.get(kind, 0):
                continue
            if (plain := reader.row(samples := load_audio(clip.path))) is None:
                continue
            counts[key] += 1
            heard: dict[str, np.ndarray | None] = {PLAIN: plain}
            for name, change in CHANGES.items() if counts[key] <= _CHANGED_CLIPS[kind] else ():
                heard[name] = reader.row(change(samples, acoustics, rng).astype(np.float32))
            for name, row in heard.items():
                if row is not None:
                    about.append((index, clip.speaker, clip.label, kind, name))
                    rows.append(row[1:])
        columns = ["clip", "speaker", "label", "kind", "change"]
        return cls(pd.DataFrame(about, columns=columns), np.array(rows))
