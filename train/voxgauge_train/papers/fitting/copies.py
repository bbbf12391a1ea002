"""Joins clips to their cached features, clean and degraded."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache as computed_once
from pathlib import Path

from numpy.random import Generator

from voxgauge.features import Floats
from voxgauge_train.data.augment import Acoustics
from voxgauge_train.data.corpora import Corpus
from voxgauge_train.papers.fitting.feature_cache import (
    Augmentation,
    Recording,
    cached_features,
    fingerprint,
)
from voxgauge_train.papers.recipe import Recipe


def recordings(
    corpora: Sequence[Corpus], recipe: Recipe, cache: Path, noise: Path | None, rooms: Path | None
) -> dict[Path, list[Recording]]:
    """Each usable clip's copies, by its path. Degraded ones need `noise` or `rooms`."""
    variants: list[Augmentation | None] = [None]
    if noise or rooms:
        variants = [*variants * recipe.clean_copy, *_augmentations(recipe, noise, rooms)]
    copies = defaultdict(list)
    described = recipe.descriptors.windows if recipe.described else 0
    for corpus in corpora:
        for variant in variants:
            found = cached_features(
                corpus.clips,
                recipe.front_end,
                cache,
                variant,
                preprocess=recipe.preprocess,
                described=described,
            )
            for path, recording in found.items():
                copies[path].append(recording)
    return dict(copies)


def _augmentations(recipe: Recipe, noise: Path | None, rooms: Path | None) -> list[Augmentation]:
    @computed_once
    def acoustics() -> Acoustics:
        return Acoustics.load(noise, rooms, "training")

    def degrade(samples: Floats, rng: Generator) -> Floats:
        return acoustics().degrade(samples, rng).samples

    sounds = [path for folder in (noise, rooms) if folder for path in folder.absolute().rglob("*")]
    identity = fingerprint(sorted(path for path in sounds if path.is_file()))
    return [
        Augmentation(degrade, (recipe.seed, copy), identity)
        for copy in range(recipe.augmented_copies)
    ]
