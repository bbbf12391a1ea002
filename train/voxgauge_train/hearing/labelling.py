"""Draws scenes, hearing aids and listeners, and labels them with HASPI."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from voxgauge.features import extract
from voxgauge.hearing.level import full_scale_for
from voxgauge.intrusive.haspi import Reference
from voxgauge_train.hearing import listeners, two_voices
from voxgauge_train.hearing.aids import Aid
from voxgauge_train.hearing.examples import Example, describe_reference, write_shard
from voxgauge_train.hearing.ingredients import draw_ingredients
from voxgauge_train.hearing.material import PARTS, Material
from voxgauge_train.hearing.scenes import Scene, Sentence
from voxgauge_train.whisper import FRONT_END

SHARD_SENTENCES = 50
# The reference is the dearer half of a label, so each sentence is heard in several scenes.
SCENES_PER_SENTENCE = 4


def label_scenes(material: Material, folder: Path, sentences: int, seed: int) -> None:
    """Write the shards that `folder` still lacks. Each depends only on its place and the seed."""
    for first in tqdm(range(0, sentences, SHARD_SENTENCES), material.part, disable=None):
        count = min(SHARD_SENTENCES, sentences - first)
        path = folder / f"{seed}-{first:07}.npz"
        if not path.exists():
            rng = _generator(material, first, seed)
            examples = [each for _ in range(count) for each in _examples(material, rng)]
            write_shard(path, examples, [draw_ingredients(material, rng) for _ in range(count)])


def draw_examples(material: Material, sentences: int, seed: int) -> Iterator[Example]:
    """The examples that `label_scenes` would write."""
    for first in range(0, sentences, SHARD_SENTENCES):
        rng = _generator(material, first, seed)
        for _ in range(min(SHARD_SENTENCES, sentences - first)):
            yield from _examples(material, rng)


def _generator(material: Material, first: int, seed: int) -> Generator:
    return np.random.default_rng([seed, PARTS.index(material.part), first])


def _examples(material: Material, rng: Generator) -> Iterator[Example]:
    sentence = Sentence.draw(material, rng)
    reference, described = Reference(sentence.dry, 1.0), describe_reference(sentence.dry)
    for _ in range(SCENES_PER_SENTENCE):
        scene, audiograms = Scene.draw(sentence, material, rng), listeners.draw_audiograms(rng)
        aid, snr_db = Aid.draw(rng), scene.draw_snr_db(rng)
        samples = aid.process(scene, snr_db, audiograms[0], rng)
        levels = listeners.draw_levels_db_spl(audiograms, rng)
        full_scales = [full_scale_for(samples, level) for level in levels]
        labels = reference.labels(samples, list(zip(audiograms, full_scales, strict=True)))
        yield Example(
            samples=samples,
            frames=extract(samples, FRONT_END),
            **described,
            two_voices=two_voices.label(np.array([scene.voices]), snr_db, aid.knows_target),
            audiograms=np.array(audiograms, np.float32),
            full_scales_db_spl=np.array(full_scales, np.float32),
            scores=np.array([label.score for label in labels], np.float32),
            correlations=np.array([label.correlations for label in labels]),
        )
