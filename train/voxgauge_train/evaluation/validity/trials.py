"""Plays every test recording to a bundle through the runtime, and tables the verdicts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from tqdm import tqdm

from voxgauge import AudioError, Scorer
from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.models.bundle import Bundle
from voxgauge_train.data.augment import Acoustics
from voxgauge_train.data.corpora import Clip, load_audio
from voxgauge_train.evaluation.validity import conditions, slurring
from voxgauge_train.evaluation.verdicts import judge

_SENTENCES_PER_CONDITION = 30
_SENTENCES_RUINED = 10
_SENTENCES_SLURRED = 6
_NOISE_CLIP_SAMPLES = 5 * SAMPLE_RATE
_READING_TASKS = ("B", "FB")
_VOWEL_TASK = "V"

Trial = tuple[str, Clip | None, str, np.ndarray]  # Set, clip, condition, samples.


@dataclass(frozen=True)
class Material:
    """Speakers, noises and rooms that the bundle has not heard. Only `graded` is required."""

    graded: Sequence[Clip]
    accented: Sequence[Clip]
    parkinson: Sequence[Clip]
    acoustics: Acoustics


def run_trials(bundle: Bundle, material: Material, *, seed: int = 0) -> pd.DataFrame:
    """One row for each recording under each condition."""
    scorer, rng = Scorer(models=bundle.folder, include_declined=True), np.random.default_rng(seed)
    trials = chain(
        _graded(material, rng),
        (("accented", clip, "clean", samples) for clip, samples in _loaded(material.accented)),
        _parkinson(material, rng),
        _noises(material.acoustics),
    )
    rows = []
    for group, clip, condition, samples in tqdm(trials, "validity", leave=False, disable=None):
        verdict = judge(scorer, samples.astype(np.float32))
        about = {"set": group, "condition": condition}
        if clip is not None:
            about |= {"clip": str(clip.path), "speaker": clip.speaker, "label": clip.label or ""}
            about |= {"session": clip.session or "", "kind": clip.prompt_kind or "sentence"}
        rows.append(about | {key: getattr(verdict, key) for key in ("score", "severity", "reason")})
    return pd.DataFrame(rows).astype({"score": float})


def _graded(material: Material, rng: np.random.Generator) -> Iterator[Trial]:
    acoustics, heard = material.acoustics, defaultdict[str, int](int)
    impossible = set() if acoustics.rooms else {conditions.room}
    impossible |= set() if acoustics.noises else {conditions.household_noise, conditions.buried}
    spoken = [clip for clip in material.graded if clip.prompt_kind in ("word", "sentence", None)]
    for clip, samples in _loaded(spoken[index] for index in rng.permutation(len(spoken))):
        yield "graded", clip, "clean", samples
        if clip.prompt_kind == "word" or len(samples) < SAMPLE_RATE // 2:
            continue
        heard[clip.speaker] += 1
        count = heard[clip.speaker]
        changes = conditions.HARMLESS if count <= _SENTENCES_PER_CONDITION else ()
        changes += conditions.RUINOUS if count <= _SENTENCES_RUINED else ()
        for change in changes:
            if change not in impossible:
                yield "graded", clip, change.__name__, change(samples, acoustics, rng)
        if len(pauses := conditions.pauses(samples)) > SAMPLE_RATE // 2:
            yield "graded", clip, "pauses", pauses
        for level in slurring.LEVELS if count <= _SENTENCES_SLURRED else ():
            yield "slurred", clip, str(level), slurring.slurred(samples, level)


def _parkinson(material: Material, rng: np.random.Generator) -> Iterator[Trial]:
    for clip, samples in _loaded(material.parkinson):
        task = clip.extra.get("task", _READING_TASKS[0]).upper()
        if task.startswith(_READING_TASKS):
            levelled = conditions.common_floor(samples, material.acoustics, rng)
            yield "parkinson", clip, "common_floor", levelled
            if clip.label != "parkinson":
                yield "parkinson", clip, "clean", samples
        elif task.startswith(_VOWEL_TASK):
            yield "vowels", clip, "clean", samples


def _noises(acoustics: Acoustics) -> Iterator[Trial]:
    for noise in acoustics.noises:
        for piece in np.array_split(noise, max(1, len(noise) // _NOISE_CLIP_SAMPLES)):
            yield "noise", None, "clean", piece


def _loaded(clips: Iterable[Clip]) -> Iterator[tuple[Clip, Floats]]:
    for clip in clips:
        try:
            yield clip, load_audio(clip.path)
        except AudioError:
            continue
