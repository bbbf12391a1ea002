"""The speech, noises and rooms of one part: no speaker, noise or room is in two parts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal, get_args

import numpy as np
import soxr
from numpy.random import Generator

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge_train.data.activity import FRAME_SAMPLES, active_frames
from voxgauge_train.data.augment import Acoustics, synthetic
from voxgauge_train.data.augment.library import read_part
from voxgauge_train.data.corpora import Clip, Corpus, load_audio
from voxgauge_train.data.simulate.sources import healthy_clips
from voxgauge_train.errors import CorpusError

Part = Literal["training", "validation", "test"]
PARTS: tuple[Part, ...] = get_args(Part)

_VALIDATION_EVERY = 8
_SHORTEST_SPEECH_SAMPLES = SAMPLE_RATE // 2
_FADE = np.linspace(0, 1, 160, dtype=np.float32)
_CLIPS_KEPT = 6000


@dataclass(frozen=True)
class Material:
    part: Part
    speakers: dict[str, list[Clip]]
    acoustics: Acoustics
    rooms: dict[str, list[Floats]]  # Each room's responses, shaped (samples, ears).

    @classmethod
    def load(cls, corpora: Sequence[Corpus], noise: Path, rooms: Path, part: Part) -> "Material":
        """The test part is what every other model of the project also leaves out."""
        speakers: dict[str, list[Clip]] = {}
        for corpus in corpora:
            labels = {clip.label for clip in corpus.clips if clip.label}
            trained = {clip.path for clip in healthy_clips([corpus], labels)}
            voices: dict[str, list[Clip]] = {}
            for clip in corpus.clips:
                if (clip.path in trained) != (part == "test"):
                    voices.setdefault(f"{corpus.name}.{clip.speaker}", []).append(clip)
            speakers |= _share(voices, part)
        noises, responses = (
            _share(read_part(folder, "held_out" if part == "test" else "training"), part)
            for folder in (noise, rooms)
        )
        if len(speakers) < 2 or not noises or not responses:
            raise CorpusError(
                f"the {part} part has {len(speakers)} speakers, {len(noises)} noises and"
                f" {len(responses)} rooms, and needs at least 2, 1 and 1: give more of them"
            )
        sounds = [clip[:, 0] for clips in noises.values() for clip in clips if clip[:, 0].any()]
        return cls(part, speakers, Acoustics(sounds, []), responses)

    def speaker(self, rng: Generator, besides: str | None = None) -> str:
        """Speakers with more recordings come up more often."""
        names, odds = self._speaker_odds
        odds = odds * (names != besides)
        return str(names[rng.choice(len(names), p=odds / odds.sum())])

    @cached_property
    def _speaker_odds(self) -> tuple[np.ndarray, np.ndarray]:
        """In a test, those with many recordings must not crowd out the others."""
        counts = np.array([len(clips) for clips in self.speakers.values()])
        return np.array(list(self.speakers)), counts ** (1.0 if self.part == "training" else 0.75)

    def speech(self, speaker: str, count: int, rng: Generator) -> Floats:
        """Up to `count` samples that begin and end in speech, at unit power."""
        clips = self.speakers[speaker]
        for index in rng.permutation(len(clips)):
            samples, spoken = _spoken(clips[index].path)
            if len(spoken) * FRAME_SAMPLES >= _SHORTEST_SPEECH_SAMPLES:
                break
        if not len(spoken):
            raise CorpusError(f"speaker {speaker} has no clip with speech")
        # Changing the speed makes new voices, which only training may hear.
        speed = synthetic.log_uniform(rng, 0.84, 1.19) if self.part == "training" else 1.0
        count = int(count * speed)
        start = rng.choice(spoken[spoken <= max(spoken[0], spoken[-1] - count)])
        end = spoken[spoken < start + count][-1]
        excerpt = samples[max(0, start - 2 * FRAME_SAMPLES) : end + 4 * FRAME_SAMPLES]
        excerpt = soxr.resample(excerpt, round(SAMPLE_RATE * speed, -2), SAMPLE_RATE, "HQ")
        excerpt[: len(_FADE)] *= _FADE
        excerpt[-len(_FADE) :] *= _FADE[::-1]
        return np.asarray(excerpt / excerpt.std())


def _share(sources: dict[str, list], part: Part) -> dict[str, list]:
    """Every eighth of the sources that are not for the test is for validation."""
    names = sorted(sources)
    validation = names[len(names) // 2 % _VALIDATION_EVERY :: _VALIDATION_EVERY]
    return {
        name: sources[name]
        for name in names
        if part == "test" or (name in validation) == (part == "validation")
    }


@lru_cache(_CLIPS_KEPT)
def _spoken(path: Path) -> tuple[Floats, np.ndarray]:
    """A clip, and the first sample of each of its frames with speech."""
    samples = load_audio(path)
    if len(samples) < _SHORTEST_SPEECH_SAMPLES:
        return samples, np.zeros(0, int)
    return samples, np.flatnonzero(active_frames(samples)) * FRAME_SAMPLES
