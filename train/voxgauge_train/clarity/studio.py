"""Records takes in random rooms and at random paces, and keeps their frames on disk."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from voxgauge.features import STEP_SAMPLES, Floats, FrontEnd, extract
from voxgauge_train import whisper
from voxgauge_train.clarity import takes
from voxgauge_train.clarity.material import Material, group
from voxgauge_train.clarity.takes import Kind, Take
from voxgauge_train.data.augment import Acoustics
from voxgauge_train.data.corpora import Clip, load_audio
from voxgauge_train.data.scenes import Scene, speech_scene, speechless_scene
from voxgauge_train.data.simulate.delivery import redelivered

# The tape of each take as it was said, which the teacher hears.
DRY = "dry"
HEARINGS = 3
RECORD = np.dtype(
    [
        ("frames", np.int32),
        ("kind", np.int8),
        ("group", np.int16),
        ("word", np.bool_),
        ("degree", np.float32),
        ("overdrive_db", np.float32),
        ("phones", np.int32),
    ]
)
# Each frame has these columns after its bands.
SPEAKING, SPEECH_DB, NOISE_DB = -3, -2, -1
_MARGIN_SAMPLES = 9 * STEP_SAMPLES

_audio = cache(load_audio)


@dataclass(frozen=True, kw_only=True)
class Mix:
    """How many sources of each kind one reel draws."""

    read: int = 20
    recorded: int = 22
    vocoded: int = 14
    exercises: int = 3
    no_voices: int = 16


@dataclass(frozen=True)
class Studio:
    material: Material
    acoustics: Acoustics
    front_ends: Mapping[str, FrontEnd]  # A tape for each, with every take heard `HEARINGS` times.
    seed: int
    mix: Mix = field(default_factory=Mix)

    def record(self, folder: Path, reels: range, jobs: int) -> list[Path]:
        """A reel is about 40 minutes of sound. Those that are there already are kept."""
        global _studio  # Forked workers inherit it, with its noises.
        _studio = self
        folder.mkdir(parents=True, exist_ok=True)
        self.acoustics.prepare()
        paths = [folder / f"{reel:05}.npz" for reel in reels]
        wanted = [path for path in paths if not path.exists()]
        with get_context("fork").Pool(jobs) as pool:
            list(tqdm(pool.imap_unordered(_write, wanted), "record", len(wanted), disable=None))
        return paths

    def reel(self, number: int) -> dict[str, np.ndarray]:
        rng, groups = np.random.default_rng([self.seed, number]), self.material.groups
        tapes: dict[str, list[tuple[np.ndarray, tuple[float, ...]]]] = {}
        phones: list[int] = []
        for clip, take in self._takes(rng):
            about = (take.kind, groups.index(group(clip)), take.word, take.degree)
            dry = extract(np.pad(take.samples, STEP_SAMPLES * 3), whisper.FRONT_END)
            tapes.setdefault(DRY, []).append((dry, (len(dry), *about, 0, 0)))
            for hearing in range(HEARINGS):
                scene = self._scene(take, rng, gentle=hearing == 0)
                for name, front_end in self.front_ends.items():
                    frames = _framed(scene, front_end)
                    record = (len(frames), *about, scene.overdrive_db, len(take.phones))
                    tapes.setdefault(name, []).append((frames, record))
                phones += take.phones
        arrays = {"phones": np.array(phones, np.int8)}
        for name, tape in tapes.items():
            arrays[f"{name}.frames"] = np.concatenate([each for each, _ in tape], dtype=np.float16)
            arrays[f"{name}.records"] = np.array([record for _, record in tape], RECORD)
        return arrays

    def _takes(self, rng: Generator) -> Iterator[tuple[Clip, Take]]:
        healthy, exercises = self.material.healthy, self.material.exercises
        mix = self.mix
        transcribed = [clip for clip in healthy if "transcript" in clip.extra]
        for index in rng.integers(len(transcribed), size=mix.read) if transcribed else ():
            clip = transcribed[index]
            yield clip, takes.read_take(_audio(clip.path), clip.extra["transcript"], rng)
        for make, count in (takes.recorded_takes, mix.recorded), (takes.vocoded_takes, mix.vocoded):
            for clip in _drawn(healthy, count, rng):
                yield from ((clip, take) for take in make(_audio(clip.path), rng))
        for index in rng.integers(len(exercises), size=mix.exercises) if exercises else ():
            yield healthy[0], takes.exercise_take(_audio(exercises[index].path), rng)
        for _ in range(mix.no_voices):
            yield healthy[0], Take(np.zeros(STEP_SAMPLES, np.float32), Kind.NO_VOICE)

    def _scene(self, take: Take, rng: Generator, *, gentle: bool) -> Scene:
        if take.kind == Kind.NO_VOICE:
            return speechless_scene(48, self.material.healthy, (), self.acoustics, rng)
        said = take.samples if gentle and not take.phones else redelivered(take.samples, rng)
        said = np.pad(said, rng.integers(STEP_SAMPLES, _MARGIN_SAMPLES, size=2))
        if gentle:
            snr_db = rng.uniform(20, 60)
            return speech_scene(said, self.acoustics, rng, snr_db=snr_db, reverberant=False)
        ruin = 1.0 if take.phones else rng.random()
        return speech_scene(
            said,
            self.acoustics,
            rng,
            snr_db=rng.uniform(-9, 4) if ruin < 0.08 else None,
            overdrive_db=rng.uniform(17, 40) if 0.08 <= ruin < 0.11 else None,
        )


_studio: Studio


def _write(path: Path) -> None:
    draft = path.with_suffix(".draft")
    with draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **_studio.reel(int(path.stem)))
    draft.replace(path)


def _drawn(clips: Sequence[Clip], count: int, rng: Generator) -> list[Clip]:
    """Voices matter more than hours, so a speaker's odds grow only as the root of their clips."""
    counts = Counter(clip.speaker for clip in clips)
    odds = np.array([counts[clip.speaker] ** -0.5 for clip in clips])
    odds *= [3 if clip.label else 1 for clip in clips]  # A clinic's controls are few, and older.
    return [clips[index] for index in rng.choice(len(clips), count, p=odds / odds.sum())]


def _framed(scene: Scene, front_end: FrontEnd) -> Floats:
    frames = extract(scene.samples, front_end)
    powers = (10 * np.log10(power + 1e-14) for power in (scene.speech_power, scene.noise_power))
    truth = np.stack([scene.speaking, *powers], axis=1, dtype=np.float32)
    steps = np.arange(len(frames)) * front_end.hop_samples // STEP_SAMPLES
    return np.concatenate([frames, truth[steps]], axis=1)
