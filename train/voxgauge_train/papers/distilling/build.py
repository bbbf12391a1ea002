"""From the teacher's weights to a student's bundle, by way of a run that `fit --from` can use."""

import dataclasses
from collections.abc import Collection
from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace

from voxgauge.features import Floats, FrontEnd
from voxgauge.features.filters import cepstral_transform
from voxgauge.models.bundle import SPEC_FILE, Bundle, write_spec
from voxgauge_train.clarity.build import Build
from voxgauge_train.clarity.material import Material, language
from voxgauge_train.clarity.studio import HEARINGS, SPEAKING, Mix, Studio
from voxgauge_train.clarity.tape import Tape
from voxgauge_train.evaluation.validity.calibration import calibrate
from voxgauge_train.optimiser import for_steps
from voxgauge_train.papers.bundle import export_bundle
from voxgauge_train.papers.distilling import students
from voxgauge_train.papers.distilling.fit import fit
from voxgauge_train.papers.distilling.teacher import teacher_scores
from voxgauge_train.papers.fitting.run_folder import Epoch, RunFolder, Setup
from voxgauge_train.papers.recipe import load_recipe

_TAPE = "small"
_HEALTHY_MIX = Mix(read=0, recorded=70, vocoded=8, no_voices=0)
_GRADED_MIX = Mix(read=0, recorded=90, vocoded=0, no_voices=0)
_HEALTHY_PER_GRADED_REEL = 4
# Steps for each reel, and frames in a batch.
_EFFORT = {"cnn": (60, 4500), "lstm": (120, 10_000)}
_CALIBRATION_RECORDINGS = 120


def distil(name: str, build: Build, held_out: Collection[str], folder: Path) -> Bundle:
    """Neither the student nor its teacher meets the graded speakers in `held_out`."""
    front_ends, work = {_TAPE: FrontEnd()}, build.work / "students"
    studio = Studio(build.material, build.acoustics, front_ends, build.seed + 1, _HEALTHY_MIX)
    reels = studio.record(work / "healthy", range(build.reels), build.jobs)
    teacher = build.teacher(held_out)
    scores = [teacher_scores(teacher, reels, by_group=False)]
    graded = [c for c in (build.graded.clips if build.graded else ()) if c.speaker not in held_out]
    if spoken := [clip for clip in graded if clip.prompt_kind in ("word", "sentence", None)]:
        material = Material(
            [dataclasses.replace(c, speaker=f"{c.speaker}.") for c in spoken], []
        )  # Each is a group.
        studio = Studio(material, build.acoustics, front_ends, build.seed + 2, _GRADED_MIX)
        count = -(-build.reels // _HEALTHY_PER_GRADED_REEL)
        more = studio.record(work / "graded", range(count), build.jobs)
        reels, scores = reels + more, [*scores, teacher_scores(teacher, more, by_group=True)]
    tape, (steps, frames) = Tape(reels, _TAPE, silence=students.SILENCE), _EFFORT[name]
    torch.manual_seed(build.seed)
    student, rng = students.STUDENTS[name](), np.random.default_rng(build.seed)
    steps *= build.reels
    fit(
        student,
        tape,
        np.concatenate(scores),
        for_steps(steps),
        batch_frames=frames,
        rng=rng,
        report=build.report,
    )
    heard = sorted({clip.speaker for clip in graded})
    return write_student(name, student.final_weights(), tape, steps, build, heard, folder)


def write_student(
    name: str,
    weights: list[Floats],
    tape: Tape,
    steps: int,
    build: Build,
    graded_speakers: list[str],
    folder: Path,
) -> Bundle:
    recipe, run = load_recipe(f"{name}-fast", ()), RunFolder(build.work / "students" / name)
    corpora = sorted({speaker.partition(".")[0] for speaker in build.material.speakers})
    run.discard_weights()
    run.begin(
        Setup(
            recipe=replace(recipe, description=f"{recipe.description}, distilled from clarity"),
            corpora=corpora + ([build.graded.name] if build.graded else []),
            augmentation=["noise", "rooms"],
            speakers=[*graded_speakers, *build.material.named_speakers],
            test_speakers=[],
            training_clips=len(tape.records) // HEARINGS,
            validation_clips=0,
            test_clips=[],
            clips_digest="",
        )
    )
    *shared, kernel, bias = weights
    nothing = dict.fromkeys(("learning_rate", "loss", "accuracy", "seconds"), 0.0)
    history = [
        Epoch(epoch=1, steps=steps, validation_loss=None, validation_accuracy=None, **nothing)
    ]
    run.save_checkpoint(
        history, [], [*shared, kernel[:, :-1], bias[:-1]], [kernel[:, -1:], bias[-1:]]
    )
    chosen = np.linspace(0, len(tape.records) - 1, _CALIBRATION_RECORDINGS).astype(int)
    cut = tape.cut(chosen, 192, tape.onsets[chosen] - 8, np.ones(len(chosen)))
    frames = cut[:, :, :SPEAKING].cpu().numpy()
    if recipe.front_end.cepstra:
        frames = frames @ cepstral_transform(recipe.front_end)
    run.save_calibration(list(frames))
    terms = "Those of clarity: see README.md"
    spec = export_bundle(run, folder, name=name, terms=terms).spec
    languages = sorted(set(map(language, build.material.healthy)))
    spec = replace(
        spec,
        training=spec.training | {"distilled_from": "clarity", "languages": languages},
    )
    if build.graded:  # A student's scores lie closer together than its teacher's.
        met = tuple(clip for clip in build.graded.clips if clip.speaker in graded_speakers)
        graded = dataclasses.replace(build.graded, clips=met)
        spec = calibrate(Bundle(folder, spec), graded, build.material.healthy)
    write_spec(folder / SPEC_FILE, spec)
    return Bundle.find(folder)
