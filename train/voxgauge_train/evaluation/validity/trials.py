"""Plays every test recording to a bundle through the runtime, and tables the verdicts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from voxgauge import AudioError, Scorer
from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.models.bundle import Bundle
from voxgauge_train.data.activity import FRAME_SAMPLES, active_frames
from voxgauge_train.data.augment import Acoustics
from voxgauge_train.data.corpora import Clip, load_audio
from voxgauge_train.evaluation.validity import conditions, garbling, pace, slurring
from voxgauge_train.evaluation.verdicts import judge

_SENTENCES_PER_CONDITION = 30
_SENTENCES_RUINED = 10
_SENTENCES_SLURRED = 6
_NOISE_CLIP_SAMPLES = 5 * SAMPLE_RATE
_READING_TASKS = ("B", "FB")
_EXERCISE_SETS = {"V": "vowels", "D": "drills"}

Trial = tuple[str, Clip | None, str, np.ndarray]  # Set, clip, condition, samples.


@dataclass(frozen=True)
class Material:
    """Speakers, noises and rooms that the bundle has not heard. Only `graded` is required."""

    graded: Sequence[Clip]
    accented: Sequence[Clip]
    languages: Sequence[Clip]
    parkinson: Sequence[Clip]
    acoustics: Acoustics


def run_trials(
    bundle: Bundle, material: Material, left_out: Mapping[str, Path], *, seed: int = 0
) -> pd.DataFrame:
    """One row for each recording under each condition.

    `left_out` has, for a graded speaker whom the bundle met, one like it that did not.
    """
    scorer, rng = Scorer(models=bundle.folder, include_declined=True), np.random.default_rng(seed)
    own = {name: Scorer(models=path, include_declined=True) for name, path in left_out.items()}
    trials = chain(
        _graded(material, rng),
        (("accented", clip, "clean", samples) for clip, samples in _loaded(material.accented)),
        (("languages", clip, "clean", samples) for clip, samples in _loaded(material.languages)),
        _parkinson(material, rng),
        _noises(material.acoustics),
    )
    rows = []
    for group, clip, condition, samples in tqdm(trials, "validity", leave=False, disable=None):
        verdict = judge(
            own.get(clip.speaker, scorer) if clip and group in ("graded", "slurred") else scorer,
            samples.astype(np.float32),
        )
        about: dict[str, object] = {"set": group, "condition": condition}
        if clip is not None:
            about |= {"clip": str(clip.path), "speaker": clip.speaker, "label": clip.label or ""}
            about["session"] = clip.extra.get("language") or clip.session or ""
            about["kind"] = clip.prompt_kind or "sentence"
            about["words_per_s"] = _words_per_s(clip, samples) if condition == "clean" else np.nan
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
        changes = conditions.HARMLESS + pace.PACES if count <= _SENTENCES_PER_CONDITION else ()
        changes += conditions.RUINOUS if count <= _SENTENCES_RUINED else ()
        if count <= _SENTENCES_RUINED and clip.label == "typical":
            changes += garbling.UNINTELLIGIBLE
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
        elif task[:1] in _EXERCISE_SETS:
            yield _EXERCISE_SETS[task[0]], clip, "clean", samples


def _words_per_s(clip: Clip, samples: np.ndarray) -> float:
    """From the first sound to the last: the trivial cue that a score must not be."""
    spoken = np.flatnonzero(active_frames(samples)) if len(samples) > SAMPLE_RATE // 4 else ()
    if not clip.prompt or not len(spoken):
        return np.nan
    return float(len(clip.prompt.split()) * SAMPLE_RATE / (np.ptp(spoken) + 1) / FRAME_SAMPLES)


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
