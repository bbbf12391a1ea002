"""Scores many files, on several cores when that is worth starting them."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path

from msgspec import Struct

from voxgauge.batch.workers import usable_cores, workers
from voxgauge.errors import AudioError
from voxgauge.hearing import HearingLoss, Target
from voxgauge.hearing.channels import Ears
from voxgauge.models.backend import CPU, Backend
from voxgauge.profile import Profile
from voxgauge.results import Task
from voxgauge.scoring.files import FileScore, FileScorer
from voxgauge.sources.decoding import is_audio

# A worker takes about as long to start as this much audio takes to score.
_BYTES_FOR_A_WORKER = 8 << 20
_BYTES_TO_OPEN_A_FILE = 64 << 10
_BYTES_FOR_A_REFERENCE = 1 << 20  # More work for each file, but also a slower start.
_MOST_PROCESSES = 61 if os.name == "nt" else 256  # Windows cannot wait for more.


class Loadout(Struct, frozen=True):
    """What each process loads, once."""

    models: tuple[str, ...]
    profile: Profile | None = None
    backend: Backend = CPU

    def kinds(self) -> set[str]:
        return {spec.kind for spec in _scorer(self).specs.values()}


class Job(Struct, frozen=True):
    """One file, with the options of `FileScorer.score`."""

    file: Path
    channel: int | None = None
    ears: Ears | None = None
    hearing_loss: HearingLoss | None = None
    full_scale_db_spl: float | None = None
    target: Target | None = None
    reference: Path | None = None
    task: Task | None = None  # None is speech, unless the caller has a default of its own.
    prompt: str | None = None
    recorded_at: str | None = None  # As a manifest has it. Only the history has a use for it.
    line: int = 0  # In the manifest.
    notes: dict[str, str] = {}  # A manifest's other cells.


def find_audio(paths: Iterable[Path]) -> Iterator[Path | AudioError]:
    """Files as they are given, and the audio under folders in order of name, less hidden files."""
    for path in paths:
        if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on an unreadable path.)
            yield path
            continue
        faults: list[OSError] = []
        found = []
        for folder, subfolders, names in os.walk(path, onerror=faults.append):
            subfolders[:] = [name for name in subfolders if not name.startswith(".")]
            found += [Path(folder, name) for name in names if not name.startswith(".")]
        audio = sorted(file for file in found if is_audio(file))
        yield from (AudioError(f"{fault.filename}: {fault.strerror}") for fault in faults)
        if not audio and not faults:
            yield AudioError(f"{path}: no audio files in this folder")
        yield from audio


def score_files(
    jobs: Sequence[Job], loadout: Loadout, *, processes: int | None = None
) -> Iterator[list[FileScore] | AudioError]:
    """One item for each job, in order."""
    _scorer(loadout)  # A bad model is one error, not one for each file.
    if loadout.backend != CPU:
        processes = 1  # They would only queue for the accelerator.
    processes = min(processes or _useful_processes(jobs), len(jobs))
    score = partial(_score, loadout)
    return map(score, jobs) if processes <= 1 else _in_parallel(score, jobs, processes)


def _in_parallel(
    score: Callable[[Job], list[FileScore] | AudioError], jobs: Sequence[Job], processes: int
) -> Iterator[list[FileScore] | AudioError]:
    with workers(processes, "for less memory, lower --jobs") as pool:
        yield from pool.map(score, jobs, chunksize=min(max(len(jobs) // (16 * processes), 1), 16))


def _useful_processes(jobs: Sequence[Job]) -> int:
    sizes = (job.file.stat().st_size for job in jobs if os.access(job.file, os.R_OK))
    work = sum(sizes) + len(jobs) * _BYTES_TO_OPEN_A_FILE
    work += sum(_BYTES_FOR_A_REFERENCE for job in jobs if job.reference)
    return min(usable_cores(), _MOST_PROCESSES, work // _BYTES_FOR_A_WORKER)


@cache
def _scorer(loadout: Loadout) -> FileScorer:
    return FileScorer(loadout.models, profile=loadout.profile, backend=loadout.backend)


def _score(loadout: Loadout, job: Job) -> list[FileScore] | AudioError:
    try:
        return _scorer(loadout).score(
            job.file,
            task=job.task or "speech",
            prompt=job.prompt,
            channel=job.channel,
            ears=job.ears,
            hearing_loss=job.hearing_loss,
            full_scale_db_spl=job.full_scale_db_spl,
            target=job.target,
            reference=job.reference,
        )
    except AudioError as error:
        return error
