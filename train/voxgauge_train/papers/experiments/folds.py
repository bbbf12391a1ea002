"""The splits that an experiment trains and tests on."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace

from voxgauge_train.data.corpora import Clip
from voxgauge_train.papers.experiments.plan import Protocol, Size
from voxgauge_train.papers.fitting.split import Split, speaker_of, split_clips, take_of
from voxgauge_train.papers.recipe import Recipe

UNITS: dict[Protocol, Callable[[Clip], str]] = {"random": take_of, "speakers": speaker_of}


def splits(clips: Sequence[Clip], recipe: Recipe, protocol: Protocol, size: Size) -> list[Split]:
    """Empty if no class has a speaker to spare."""
    plan = replace(recipe.split, by="clip" if protocol == "random" else "speaker", test_speakers=())
    if protocol == "random" and not size.folds:
        return [split_clips(clips, plan, recipe.seed)]
    count = size.folds if protocol == "random" and size.folds else size.speaker_folds
    unit, found = UNITS[protocol], []
    folds = _deal(clips, unit, count, recipe.seed)
    for held in folds[: size.folds_run if protocol == "random" else None]:
        rest = [clip for clip in clips if unit(clip) not in held]
        inner = split_clips(rest, replace(plan, test_share=0), recipe.seed)
        found.append(Split(inner.training, inner.validation, [c for c in clips if unit(c) in held]))
    return found


def _deal(
    clips: Sequence[Clip], unit: Callable[[Clip], str], count: int, seed: int
) -> list[set[str]]:
    """Each label's units go round the folds, so that no fold takes all of them.

    A label's only unit is never tested, since nothing would be left to learn it from.
    """
    rng, strata = np.random.default_rng(seed), defaultdict(list)
    for name, label in sorted({unit(clip): clip.label or "" for clip in clips}.items()):
        strata[label].append(name)
    order = [n[i] for n in strata.values() if len(n) > 1 for i in rng.permutation(len(n))]
    return [set(order[first::count]) for first in range(min(count, len(order)))]
