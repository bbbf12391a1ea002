"""Assembles a training run from corpora and a recipe."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import tensorflow as tf
from msgspec.structs import replace

from voxgauge.features import Floats
from voxgauge_train.data.corpora import Clip, Corpus
from voxgauge_train.errors import CorpusError
from voxgauge_train.papers.dbgnet.selection import select
from voxgauge_train.papers.fitting.batches import Example
from voxgauge_train.papers.fitting.copies import recordings
from voxgauge_train.papers.fitting.described import balancing_examples, rows_of
from voxgauge_train.papers.fitting.loop import train
from voxgauge_train.papers.fitting.run_folder import Epoch, Parent, RunFolder, Setup
from voxgauge_train.papers.fitting.split import Split, split_clips
from voxgauge_train.papers.fitting.start import Start
from voxgauge_train.papers.fitting.targets import targets
from voxgauge_train.papers.recipe import Recipe

_CALIBRATION_CLIPS = 100
_CALIBRATION_FRAMES = 256


def fit(
    recipe: Recipe,
    corpora: Sequence[Corpus],
    folder: Path,
    *,
    cache: Path,
    noise: Path | None = None,
    rooms: Path | None = None,
    start: Start | None = None,
    split: Split | None = None,
    report: Callable[[str], None] = print,
) -> RunFolder:
    """Train into `folder`, going on from where an earlier call with the same arguments stopped.

    `start` gives the first weights. `split` takes the place of the one that the recipe would draw.
    """
    first_weights = start.weights_for(recipe) if start else []
    if start:  # Its normalisation is already folded into its weights.
        recipe = replace(recipe, batch_norm=False)
    clips = list({clip.path: clip for corpus in corpora for clip in corpus.clips}.values())
    answers = dict(zip(clips, targets(clips, recipe), strict=True))
    split = split or split_clips(clips, recipe.split, recipe.seed)
    run = RunFolder(folder)
    sounds, parent = [f.resolve() for f in (noise, rooms) if f], start.parent if start else None
    run.begin(_setup(recipe, corpora, split, answers, sounds, parent))
    for line in _describe_split(split, parent):
        report(line)
    totals = np.sum([answers[clip] for clip in split.training], axis=0)
    for label in np.array(recipe.labels)[totals == 0]:
        report(f"No training clip is labelled {label}, so the model will not learn that class.")

    copies = recordings(corpora, recipe, cache, noise, rooms)
    if unusable := [clip.path for clip in clips if clip.path not in copies]:
        report(f"Skipped {len(unusable)} damaged or silent clips, such as {unusable[0]}")
    training, validation = (
        [Example(copies[clip.path], answers[clip]) for clip in part if clip.path in copies]
        for part in (split.training, split.validation)
    )
    if not training:
        raise CorpusError("no training clip holds any speech")
    run.save_calibration(_calibration(training, recipe.seed))
    if recipe.described:
        plan = recipe.descriptors
        if not start:
            chosen = select(*rows_of(training), plan, recipe.seed)
            first_weights = [chosen.places, chosen.mean, chosen.deviation]
            report(f"{plan.selection} chose {plan.count} descriptors, fitness {chosen.fitness:.4f}")
        if plan.gan_steps:
            synthetic = balancing_examples(training, steps=plan.gan_steps, seed=recipe.seed)
            training += synthetic
            report(f"The GAN added {len(synthetic)} training examples")

    device = "GPU" if tf.config.list_physical_devices("GPU") else "CPU"
    done = len(run.history())
    report(f"Training on the {device}" + (f", going on after epoch {done}" if done else ""))
    for epoch in train(recipe, training, validation, run, first_weights):
        report(_describe_epoch(epoch))
    return run


def _setup(
    recipe: Recipe,
    corpora: Sequence[Corpus],
    split: Split,
    answers: dict[Clip, Floats],
    augmentation: Sequence[Path],
    parent: Parent | None,
) -> Setup:
    contents = [(clip.speaker, clip.path.name, answer.tolist()) for clip, answer in answers.items()]
    heard = {*_speakers([*split.training, *split.validation]), *(parent.speakers if parent else ())}
    return Setup(
        recipe=recipe,
        corpora=[corpus.name for corpus in corpora],
        augmentation=[folder.name for folder in augmentation],
        speakers=sorted(heard),
        test_speakers=_speakers(split.test),
        training_clips=len(split.training),
        validation_clips=len(split.validation),
        test_clips=[str(clip.path.resolve()) for clip in split.test],
        clips_digest=hashlib.sha256(repr(contents).encode()).hexdigest(),
        parent=parent,
    )


def _speakers(clips: Sequence[Clip]) -> list[str]:
    return sorted({clip.speaker for clip in clips})


def _calibration(examples: Sequence[Example], seed: int) -> list[Floats]:
    rng = np.random.default_rng(seed)
    chosen = [examples[i].copies for i in rng.permutation(len(examples))[:_CALIBRATION_CLIPS]]
    picked = [copies[rng.integers(len(copies))] for copies in chosen]
    starts = [max(recording.speech[0] - 16, 0) for recording in picked]
    return [r.frames(s, s + _CALIBRATION_FRAMES) for r, s in zip(picked, starts, strict=True)]


def _describe_split(split: Split, parent: Parent | None) -> list[str]:
    lines, trained = [], {*_speakers(split.training), *(parent.speakers if parent else ())}
    for name, clips in vars(split).items():
        speakers = _speakers(clips)
        line = f"{name:<10} {len(clips):>6} clips, {len(speakers)} speakers"
        if 0 < len(speakers) <= 12:
            line += f" ({', '.join(speakers)})"
        if name != "training" and trained.intersection(speakers):
            line += ": heard in training, so its accuracy flatters"
        lines.append(line)
    return lines


def _describe_epoch(epoch: Epoch) -> str:
    line = f"epoch {epoch.epoch:>3}  step {epoch.steps:>6}  loss {epoch.loss:.3f}"
    line += f"  accuracy {epoch.accuracy:.1%}"
    if epoch.validation_loss is not None:
        line += f"  validation {epoch.validation_loss:.3f}, {epoch.validation_accuracy:.1%}"
    return f"{line}  {epoch.seconds:.0f} s"
