"""voxgauge score"""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from voxgauge.cli import options
from voxgauge.cli.output import complain
from voxgauge.cli.score_rows import Layout, Row
from voxgauge.errors import AudioError, SettingsError

if TYPE_CHECKING:
    from voxgauge.batch.pool import Job
    from voxgauge.profile import Profile

_MANIFEST_SUFFIXES = (".csv", ".tsv")


@click.command()
@click.argument("paths", nargs=-1, type=Path, metavar="PATH...")
@click.option("--manifest", type=Path, metavar="FILE", help="A table of files, one a row.")
@options.model
@options.task
@options.channel
@options.rig
@click.option(
    "--reference",
    type=Path,
    metavar="FILE",
    help="The clean sentence. It gives HASPI, MBSTOI and HASQI.",
)
@click.option(
    "--target", metavar="louder", help="Of two talkers with no reference, score the louder."
)
@options.backend
@options.as_json
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option(
    "--jobs",
    "processes",
    type=click.IntRange(1, 256),
    metavar="N",
    help="Default: every core, for many files.",
)
@click.option(
    "--profile", "use_profile", is_flag=True, help="Score only the enrolled voice, and give dB SPL."
)
@click.option("--state-dir", type=Path, metavar="DIR", help="Use this folder's profile.")
def score(
    paths: tuple[Path, ...],
    manifest: Path | None,
    model: tuple[str, ...],
    backend: Any,
    delegate: Path | None,
    as_json: bool,
    as_csv: bool,
    processes: int | None,
    use_profile: bool,
    state_dir: Path | None,
    **for_each_file: Any,
) -> None:
    """Give each audio file one result. Folders are walked, and a .csv or .tsv is a manifest."""
    from voxgauge.batch.pool import Loadout, score_files
    from voxgauge.hearing.channels import HEARING_MODEL, NEEDS_HEARING_MODEL
    from voxgauge.intrusive import require_rig_extra
    from voxgauge.models.backend import Backend
    from voxgauge.models.bundle import DEFAULT_MODEL

    if not paths and not manifest:
        raise click.UsageError("give a file, a folder or a --manifest")
    if as_json and as_csv:
        raise click.UsageError("give --json or --csv, not both")
    profile = _profile(state_dir) if use_profile or state_dir else None
    jobs, errors = find_jobs(paths, manifest, _usual_job(**for_each_file))
    if referenced := any(job.reference for job in jobs):
        require_rig_extra()
    models = model or (HEARING_MODEL if referenced else DEFAULT_MODEL,)
    loadout = Loadout(models, profile, Backend(backend or "cpu", delegate))
    kinds = loadout.kinds()
    if "hearing" not in kinds and any(
        j.ears or j.hearing_loss or j.full_scale_db_spl or j.target or j.reference for j in jobs
    ):
        raise SettingsError(NEEDS_HEARING_MODEL)
    tasks = {job.task or "speech" for job in jobs}
    if "speech" not in kinds and (others := tasks - {"speech"}):
        raise SettingsError(f"the task {min(others)} needs a speech model")
    if any(job.channel and job.ears for job in jobs):
        raise SettingsError("give channel or ears, not both")
    for error in errors:
        complain(str(error))
    layout = Layout(kinds, jobs)

    def rows() -> Iterator[Row]:
        outcomes = score_files(jobs, loadout, processes=processes)
        # Rows that stream onto the same terminal already show the progress.
        streaming = (as_json or as_csv) and sys.stdout.isatty()
        if len(jobs) > 1 and sys.stderr.isatty() and not streaming:
            outcomes = _with_progress(outcomes, len(jobs))
        for job, outcome in zip(jobs, outcomes, strict=True):
            if isinstance(outcome, AudioError):
                errors.append(outcome)
                complain(str(outcome))
            else:
                yield from (layout.row(verdict, job) for verdict in outcome)

    (layout.print_json if as_json else layout.print_csv if as_csv else layout.print_table)(rows())
    sys.exit(1 if errors else 0)


def _usual_job(
    ears: str | None,
    hearing_loss: str | None,
    target: str | None,
    **as_given: Any,
) -> "Job":
    from voxgauge.batch.pool import Job
    from voxgauge.hearing import HearingLoss, check_full_scale, parse_target
    from voxgauge.hearing.channels import parse_ears

    check_full_scale(as_given["full_scale_db_spl"])
    return Job(
        Path(),
        ears=None if ears is None else parse_ears(ears),
        hearing_loss=None if hearing_loss is None else HearingLoss.parse(hearing_loss),
        target=parse_target(target),
        **as_given,
    )


def find_jobs(
    paths: Iterable[Path], manifest: Path | None, usual: "Job"
) -> tuple[list["Job"], list[AudioError]]:
    from msgspec.structs import replace

    from voxgauge.batch.pool import find_audio
    from voxgauge.tasks import check_task

    jobs, errors = [], []
    for path in [*paths, *([manifest] if manifest else [])]:
        if path == manifest or path.suffix.lower() in _MANIFEST_SUFFIXES:
            from voxgauge.batch.manifest import read_manifest

            jobs += read_manifest(path, usual)
            continue
        check_task(usual.task or "speech", usual.prompt)
        for found in find_audio([path]):
            if isinstance(found, AudioError):
                errors.append(found)
            else:
                jobs.append(replace(usual, file=found))
    return jobs, errors


def _profile(folder: Path | None) -> "Profile":
    from voxgauge.profile import Profile
    from voxgauge.settings import load_settings

    folder = folder or load_settings({}, os.environ, None).state_folder
    profile = Profile.load(folder)
    if not profile.voiceprint and not profile.calibration("file"):
        raise SettingsError(
            f"{folder} has no profile for recordings: run enroll, or calibrate --input"
        )
    return profile


def _with_progress(items: Iterable[Any], total: int) -> Iterator[Any]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True, soft_wrap=True)  # A path broken over two lines cannot be copied.
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        yield from progress.track(items, total, description="Scoring")
