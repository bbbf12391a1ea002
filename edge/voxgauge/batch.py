"""Scores many files, on several cores when that is worth starting them."""

import multiprocessing
import os
import signal
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

from voxgauge.decoding import AUDIO_SUFFIXES
from voxgauge.errors import AudioError
from voxgauge.files import FileScore, FileScorer
from voxgauge.profile import Profile

# A worker takes about as long to start as this much audio takes to score.
_BYTES_FOR_A_WORKER = 8 << 20
_BYTES_TO_OPEN_A_FILE = 64 << 10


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
        audio = sorted(file for file in found if file.suffix.lower() in AUDIO_SUFFIXES)
        yield from (AudioError(f"{fault.filename}: {fault.strerror}") for fault in faults)
        if not audio and not faults:
            yield AudioError(f"{path}: no audio files in this folder")
        yield from audio


def score_files(
    files: Sequence[Path],
    models: tuple[str, ...],
    *,
    channel: int | None = None,
    jobs: int | None = None,
    profile: Profile | None = None,
) -> Iterator[list[FileScore] | AudioError]:
    """One item for each file, in order."""
    _scorer(models, profile)  # A bad model is one error, not one for each file.
    score = partial(_score, models=models, channel=channel, profile=profile)
    jobs = min(jobs or _useful_jobs(files), len(files))
    if jobs <= 1:
        yield from map(score, files)
        return
    ignore_interrupt = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), ignore_interrupt)
    try:
        yield from pool.map(score, files, chunksize=min(max(len(files) // (16 * jobs), 1), 16))
    finally:
        # Waiting for them would make Ctrl-C last as long as the longest file.
        for worker in multiprocessing.active_children():
            worker.terminate()
        pool.shutdown(cancel_futures=True)


def _useful_jobs(files: Sequence[Path]) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    sizes = (file.stat().st_size for file in files if os.access(file, os.R_OK))
    work = sum(sizes) + len(files) * _BYTES_TO_OPEN_A_FILE
    return min(cores or 1, work // _BYTES_FOR_A_WORKER)


@cache
def _scorer(models: tuple[str, ...], profile: Profile | None) -> FileScorer:
    return FileScorer(models, profile=profile)


def _score(
    file: Path, models: tuple[str, ...], channel: int | None, profile: Profile | None
) -> list[FileScore] | AudioError:
    try:
        return _scorer(models, profile).score(file, channel=channel)
    except AudioError as error:
        return error
