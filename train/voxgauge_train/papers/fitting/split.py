"""Divides clips into training, validation and test parts."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from voxgauge_train.data.corpora import Clip
from voxgauge_train.errors import CorpusError
from voxgauge_train.papers.recipe import SplitPlan


@dataclass(frozen=True)
class Split:
    training: list[Clip]
    validation: list[Clip]
    test: list[Clip]


def split_clips(clips: Sequence[Clip], plan: SplitPlan, seed: int) -> Split:
    """Each class gives its share to each part, and always keeps something for training.

    A speaker's id is one person in every corpus: at worst, two namesakes stay on one side.
    Validation falls back from speakers to takes when some class has no speaker to spare.
    """
    rng = np.random.default_rng(seed)
    unit = speaker_of if plan.by == "speaker" else take_of
    if plan.test_speakers:
        rest, test = _hold_out_named(clips, plan.test_speakers)
    else:
        rest, test = _hold_out(clips, unit, plan.test_share, rng)
    training, validation = _hold_out(rest, unit, plan.validation_share, rng)
    if _labels(validation) != _labels(rest):
        training, validation = _hold_out(rest, take_of, plan.validation_share, rng)
    if lost := _labels(clips) - _labels(training) - {""}:
        raise CorpusError(f"the test speakers leave no {min(lost)!r} speech to train on")
    if not training:
        raise CorpusError("the test speakers leave no speech to train on")
    return Split(training, validation, test)


def speaker_of(clip: Clip) -> str:
    return clip.speaker.casefold()


def take_of(clip: Clip) -> str:
    return f"{speaker_of(clip)} {clip.take or clip.path}"


def _labels(clips: Sequence[Clip]) -> set[str]:
    return {clip.label or "" for clip in clips}


def _hold_out_named(
    clips: Sequence[Clip], speakers: Sequence[str]
) -> tuple[list[Clip], list[Clip]]:
    known = {speaker_of(clip): clip.speaker for clip in clips}
    if unknown := {name for name in speakers if name.casefold() not in known}:
        some = ", ".join(sorted(known.values())[:30])
        raise CorpusError(f"no speaker {min(unknown)!r} to hold out; the corpus has {some}")
    return _partition(clips, speaker_of, {name.casefold() for name in speakers})


def _hold_out(
    clips: Sequence[Clip], unit: Callable[[Clip], str], share: float, rng: Generator
) -> tuple[list[Clip], list[Clip]]:
    labels = defaultdict(set)
    for clip in clips:
        labels[unit(clip)].add(clip.label or "")
    # Units with several labels, such as a voice simulated at every severity, form one stratum.
    strata = defaultdict(list)
    for name, found in sorted(labels.items()):
        strata[min(found) if len(found) == 1 else "several labels"].append(name)
    held: set[str] = set()
    for names in strata.values():
        count = min(max(round(share * len(names)), 1), len(names) - 1) if share else 0
        held.update(names[index] for index in rng.permutation(len(names))[:count])
    return _partition(clips, unit, held)


def _partition(
    clips: Sequence[Clip], unit: Callable[[Clip], str], held: set[str]
) -> tuple[list[Clip], list[Clip]]:
    return [c for c in clips if unit(c) not in held], [c for c in clips if unit(c) in held]
