"""voxgauge import"""

import sys
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from voxgauge.cli import _history, options
from voxgauge.cli.output import complain, start_logging
from voxgauge.errors import AudioError, SettingsError
from voxgauge.system.text import printable

if TYPE_CHECKING:
    from voxgauge.batch.pool import Job
    from voxgauge.recordings import Imported, Importer


@click.command("import")
@click.argument("paths", nargs=-1, type=Path, metavar="PATH...")
@click.option("--manifest", type=Path, metavar="FILE", help="A table of files, one a row.")
@click.option(
    "--recorded-at",
    metavar="DATE",
    help="Default: the manifest's, a date in the file's name, or the file's own tag.",
)
@options.task
@options.channel
@options.model
@click.option("--microphone-name", metavar="NAME", help="Each has its baseline. Default: file.")
@click.option("--time-zone", metavar="ZONE", help="Of the dates. Default: the history's.")
@_history.place
@options.as_json
def import_(
    paths: tuple[Path, ...],
    manifest: Path | None,
    recorded_at: str | None,
    task: Any,
    prompt: str | None,
    channel: int | None,
    config: Path | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Add recordings to the history. Folders are walked, and a .csv or .tsv is a manifest.

    The same audio counts once. Given another date, it moves. The monitor may be running.
    """
    from voxgauge.batch.pool import Job
    from voxgauge.cli.score import find_jobs
    from voxgauge.models.backend import Backend
    from voxgauge.models.bundle import DEFAULT_MODEL
    from voxgauge.recordings import Importer
    from voxgauge.recordings.rating import Request

    if not paths and not manifest:
        raise click.UsageError("give a file, a folder or a --manifest")
    start_logging(verbose=False)
    settings = _history.settings_of(config, flags)
    jobs, errors = find_jobs(paths, manifest, Job(Path(), channel, task=task, prompt=prompt))
    chosen = flags["model"] or settings.model != (DEFAULT_MODEL,)
    importer = Importer(
        settings.state_folder,
        models=settings.model if chosen else None,
        # The setting of this name is the live microphone's, and would join the two baselines.
        microphone=flags["microphone_name"],
        zone=settings.time_zone,
        backend=Backend(settings.backend, settings.delegate),
    )
    dated = _in_order_of_date(importer, jobs, recorded_at, errors)
    for error in errors:
        complain(str(error))
    requests = [
        Request(j.file, began, j.task or "speech", j.prompt, j.channel) for began, j in dated
    ]
    for request, outcome in zip(requests, importer.add_all(requests), strict=True):
        if isinstance(outcome, AudioError):
            errors.append(outcome)
            complain(str(outcome))
        else:
            _report(outcome, request.path, as_json)
    sys.exit(1 if errors else 0)


def _in_order_of_date(
    importer: "Importer", jobs: Iterable["Job"], given: str | None, errors: list[AudioError]
) -> list[tuple[datetime, "Job"]]:
    """The order lets the voice check follow a voice as it changes."""
    from voxgauge.recordings.dates import day_comes_first, parse_time

    day_first = day_comes_first(job.recorded_at or "" for job in jobs)
    for_all = None if given is None else parse_time(given, importer.zone)
    dated = []
    for job in jobs:
        try:
            if for_all is None and job.recorded_at:
                dated.append((parse_time(job.recorded_at, importer.zone, day_first=day_first), job))
            else:
                dated.append((for_all or importer.date_of(job.file), job))
        except SettingsError as error:
            raise SettingsError(f"the manifest, line {job.line}: {error}") from error
        except AudioError as error:
            errors.append(error)
    return sorted(dated, key=lambda each: each[0])


def _report(row: "Imported", file: Path, as_json: bool) -> None:
    if as_json:
        _history.print_json(row)
    else:
        cells = f"{row.outcome:9}", row.id, _history.when(row), row.task, _history.result(row)
        print("  ".join([*cells, printable(str(file))]), flush=True)
    if note := _history.note(row):
        complain(f"{file}: {note}; to take it out, run: voxgauge remove {row.id}")
