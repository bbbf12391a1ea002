"""Draws scenes, hearing aids and listeners, and labels them with HASPI."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from voxgauge.hearing.level import comfortable_db_spl, full_scale_for
from voxgauge.hearing.loss import GRADES, Audiogram
from voxgauge_train.data.activity import active_frames
from voxgauge_train.hearing.aids import Aid
from voxgauge_train.hearing.examples import (
    MODULATION_RATES,
    Example,
    coarse_frames,
    write_shard,
)
from voxgauge_train.hearing.haspi import Reference
from voxgauge_train.hearing.material import PARTS, Material
from voxgauge_train.hearing.scenes import Scene, Sentence

SHARD_SENTENCES = 50
# The reference is the dearer half of a label, so each sentence is heard in several scenes.
SCENES_PER_SENTENCE = 4
_NOISE_ALONE_SHARE = 0.15
_BURIED_SNR_DB = -80.0


def label_scenes(material: Material, folder: Path, sentences: int, seed: int) -> None:
    """Write the shards that `folder` still lacks. Each depends only on its place and the seed."""
    for first in tqdm(range(0, sentences, SHARD_SENTENCES), material.part, disable=None):
        count = min(SHARD_SENTENCES, sentences - first)
        path = folder / f"{seed}-{first:07}.npz"
        if not path.exists():
            write_shard(path, list(_shard(material, first, count, seed)))


def draw_examples(material: Material, sentences: int, seed: int) -> Iterator[Example]:
    """What `label_scenes` would write."""
    for first in range(0, sentences, SHARD_SENTENCES):
        yield from _shard(material, first, min(SHARD_SENTENCES, sentences - first), seed)


def _shard(material: Material, first: int, sentences: int, seed: int) -> Iterator[Example]:
    rng = np.random.default_rng([seed, PARTS.index(material.part), first])
    for _ in range(sentences):
        yield from _examples(material, rng)


def _examples(material: Material, rng: Generator) -> Iterator[Example]:
    sentence = Sentence.draw(material, rng)
    reference, clean = Reference(sentence.dry, 1.0), coarse_frames(sentence.dry)
    spoken = active_frames(sentence.dry).astype(np.float32)
    for _ in range(SCENES_PER_SENTENCE):
        scene, audiograms = Scene.draw(sentence, material, rng), [_audiogram(rng) for _ in "ab"]
        samples = Aid.draw(rng).process(scene, scene.draw_snr_db(rng), audiograms[0], rng)
        # The aid is fitted to the first listener, who hears it at a comfortable level.
        levels = [comfortable_db_spl(audiograms[0]), rng.triangular(25, 70, 110)]
        full_scales = [full_scale_for(samples, level) for level in levels]
        labels = reference.labels(samples, list(zip(audiograms, full_scales, strict=True)))
        yield Example(
            samples=samples,
            spoken=spoken,
            clean=clean,
            audiograms=np.array(audiograms, np.float32),
            full_scales_db_spl=np.array(full_scales, np.float32),
            scores=np.array([label.score for label in labels], np.float32),
            correlations=np.array([label.correlations for label in labels]),
        )
        if (
            material.part == "training"
            and scene.masker in ("noise", "speech_shaped")
            and rng.random() < _NOISE_ALONE_SHARE
        ):
            samples = Aid(colour_db=3).process(scene, _BURIED_SNR_DB, audiograms[0], rng)
            yield Example(
                samples=samples,
                spoken=np.zeros_like(spoken),
                clean=np.full_like(clean, np.nan),
                audiograms=np.array(audiograms, np.float32),
                full_scales_db_spl=np.array([full_scale_for(samples, each) for each in levels]),
                scores=np.zeros(2, np.float32),
                correlations=np.full((2, MODULATION_RATES), np.nan, np.float32),
            )


def _audiogram(rng: Generator) -> Audiogram:
    """One of the grades, or a flat, sloping or uneven loss of up to about 85 dB."""
    if rng.random() < 0.6:
        return list(GRADES.values())[rng.integers(len(GRADES))]
    slope = np.linspace(0, 1, 6) ** rng.uniform(0.6, 2.5) * rng.uniform(-12, 60)
    thresholds = rng.triangular(-5, 10, 65) + slope + rng.normal(0, 5, 6)
    return tuple(thresholds.clip(0, 95).round().tolist())
