"""From the teacher's weights to a student's bundle, by way of a run that `fit --from` can use."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace as replace_clip
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from msgspec.structs import replace

from voxgauge.features import Floats, FrontEnd
from voxgauge.features.filters import cepstral_transform
from voxgauge.models.bundle import SPEC_FILE, Bundle, write_spec
from voxgauge_train.clarity import network
from voxgauge_train.clarity.build import Build
from voxgauge_train.clarity.material import Material, language
from voxgauge_train.clarity.studio import DRY, HEARINGS, SPEAKING, Mix, Studio
from voxgauge_train.clarity.takes import Kind
from voxgauge_train.clarity.tape import Tape
from voxgauge_train.optimiser import as_tensors, device, for_steps
from voxgauge_train.papers.bundle import export_bundle
from voxgauge_train.papers.distilling import students
from voxgauge_train.papers.distilling.fit import fit
from voxgauge_train.papers.fitting.run_folder import Epoch, RunFolder, Setup
from voxgauge_train.papers.recipe import load_recipe
from voxgauge_train.whisper.in_torch import OPERATIONS

_TAPE = "small"
_HEALTHY_MIX = Mix(read=0, recorded=70, vocoded=8, no_voices=0)
_GRADED_MIX = Mix(read=0, recorded=90, vocoded=0, no_voices=0)
_HEALTHY_PER_GRADED_REEL = 4
# Steps for each reel, and frames in a batch.
_EFFORT = {"cnn": (50, 6000), "lstm": (120, 12_000)}
_OWN_SHARE = 0.3
_CALIBRATION_RECORDINGS = 120


def distil(
    name: str, build: Build, held_out: Collection[str], boundaries: Sequence[float], folder: Path
) -> Bundle:
    """Neither the student nor its teacher meets the graded speakers in `held_out`."""
    front_ends, work = {_TAPE: FrontEnd()}, build.work / "students"
    studio = Studio(build.material, build.acoustics, front_ends, build.seed + 1, _HEALTHY_MIX)
    reels = studio.record(work / "healthy", range(build.reels), build.jobs)
    teacher = build.teacher(held_out)
    scores = [teacher_scores(teacher, reels, by_group=False)]
    graded = [c for c in (build.graded.clips if build.graded else ()) if c.speaker not in held_out]
    if spoken := [clip for clip in graded if clip.prompt_kind in ("word", "sentence", None)]:
        material = Material(
            [replace_clip(c, speaker=f"{c.speaker}.") for c in spoken], []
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
    return write_student(
        name, student.final_weights(), tape, steps, build, heard, boundaries, folder
    )


@torch.no_grad()
def teacher_scores(
    weights: Mapping[str, Floats], reels: list[Path], *, by_group: bool
) -> np.ndarray:
    """Of each take as it was said.

    One phrase's score owes much to its words, which no student can follow. So each is drawn toward
    the mean of takes like it.
    """
    dry = Tape(reels, DRY, silence=network.SILENCE)
    teacher, scores = network.Network(as_tensors(weights), OPERATIONS), np.zeros(len(dry.records))
    for chosen in np.array_split(np.argsort(dry.records["frames"]), -(-len(scores) // 32)):
        windows = dry.whole(chosen, network.WINDOW_FRAMES, None).unflatten(
            1, (-1, network.WINDOW_FRAMES)
        )
        with torch.autocast(device().type, torch.bfloat16):
            heard = teacher.hear(teacher.encode(windows.flatten(0, 1)))
            pooled = teacher.pooled_sounds(heard)
        each = teacher.dense(pooled.float(), "score").reshape(len(chosen), -1)
        speech = heard.speaking.float().sigmoid().reshape(*each.shape, -1).sum(2) + 1e-3
        scores[chosen] = ((each * speech).sum(1) / speech.sum(1)).cpu()
    takes = dry.records
    alike = [takes["kind"], takes["group"] * by_group, np.ceil(takes["degree"] * 8), takes["word"]]
    usual = pd.Series(scores).groupby(alike).transform("mean").to_numpy()
    return np.asarray(usual + _OWN_SHARE * (scores - usual)).clip(0, 1)


def write_student(
    name: str,
    weights: list[Floats],
    tape: Tape,
    steps: int,
    build: Build,
    graded_speakers: list[str],
    boundaries: Sequence[float],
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
    frames = tape.cut(chosen, 192, tape.onsets[chosen] - 8, np.ones(len(chosen)))
    frames = frames[:, :, :SPEAKING].cpu().numpy()
    if recipe.front_end.cepstra:
        frames = frames @ cepstral_transform(recipe.front_end)
    run.save_calibration(list(frames))
    terms = "Those of clarity: see README.md"
    spec = export_bundle(run, folder, name=name, terms=terms).spec
    languages = sorted(set(map(language, build.material.healthy)))
    spec = replace(
        spec,
        scale=replace(spec.scale, boundaries=tuple(boundaries)),
        training=spec.training | {"distilled_from": "clarity", "languages": languages},
    )
    write_spec(folder / SPEC_FILE, spec)
    return Bundle.find(folder)
