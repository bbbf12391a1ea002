"""voxgauge score"""

import csv
import json
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from voxgauge.cli import options
from voxgauge.cli.output import complain, print_table
from voxgauge.errors import AudioError, SettingsError
from voxgauge.results import VoiceMeasures
from voxgauge.text import spreadsheet_text

_COLUMNS = (
    *("file", "model", "score", "severity", "reason", "speech_s"),
    *VoiceMeasures.__struct_fields__,
)
# The table has to fit a terminal.
_SHORT_NAMES = {
    "level_dbfs": "dBFS",
    "level_db_spl": "dB_SPL",
    "pitch_range_semitones": "range_st",
    "syllables_per_s": "syll/s",
    "pause_share": "pauses",
    "longest_vowel_s": "vowel_s",
}
_Row = dict[str, Any]


@click.command()
@click.argument("paths", nargs=-1, required=True, type=Path, metavar="PATH...")
@options.model
@options.channel
@options.as_json
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option(
    "--jobs", type=click.IntRange(1, 256), metavar="N", help="Default: every core, for many files."
)
@click.option(
    "--profile", "use_profile", is_flag=True, help="Score only the enrolled voice, and give dB SPL."
)
@click.option("--state-dir", type=Path, metavar="DIR", help="Use this folder's profile.")
def score(
    paths: tuple[Path, ...],
    model: tuple[str, ...],
    channel: int | None,
    as_json: bool,
    as_csv: bool,
    jobs: int | None,
    use_profile: bool,
    state_dir: Path | None,
) -> None:
    """Give each audio file one result. Folders are walked."""
    from msgspec import to_builtins

    from voxgauge.batch import find_audio, score_files
    from voxgauge.messages import rounded
    from voxgauge.models.bundle import DEFAULT_MODEL
    from voxgauge.profile import Profile
    from voxgauge.state_folder import default_state_folder

    if as_json and as_csv:
        raise click.UsageError("give --json or --csv, not both")
    profile = None
    if use_profile or state_dir:
        folder = state_dir or _configured_folder() or default_state_folder()
        profile = Profile.load(folder)
        if not profile.voiceprint and not profile.calibration("file"):
            raise SettingsError(
                f"{folder} has no profile for recordings: run enroll, or calibrate --input"
            )
    found = list(find_audio(paths))
    files = [item for item in found if isinstance(item, Path)]
    errors = [item for item in found if isinstance(item, AudioError)]
    for error in errors:
        complain(str(error))

    def rows() -> Iterator[_Row]:
        outcomes = score_files(
            files, model or (DEFAULT_MODEL,), channel=channel, jobs=jobs, profile=profile
        )
        # Rows that stream onto the same terminal already show the progress.
        streaming = (as_json or as_csv) and sys.stdout.isatty()
        if len(files) > 1 and sys.stderr.isatty() and not streaming:
            outcomes = _with_progress(outcomes, len(files))
        for outcome in outcomes:
            if isinstance(outcome, AudioError):
                errors.append(outcome)
                complain(str(outcome))
            else:
                yield from (dict.fromkeys(_COLUMNS) | row for row in rounded(to_builtins(outcome)))

    (_print_json if as_json else _print_csv if as_csv else _print_columns)(rows())
    sys.exit(1 if errors else 0)


def _configured_folder() -> Path | None:
    from voxgauge.settings import load_settings

    return load_settings({}, os.environ, None).state_dir


def _with_progress(items: Iterable[Any], total: int) -> Iterator[Any]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        yield from progress.track(items, total, description="Scoring")


def _print_json(rows: Iterable[_Row]) -> None:
    for row in rows:
        print(json.dumps(row), flush=True)


def _print_csv(rows: Iterable[_Row]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for row in rows:
        cells = (row[column] for column in _COLUMNS)
        writer.writerow(spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in cells)


def _print_columns(rows: Iterable[_Row]) -> None:
    def cell(row: _Row, column: str) -> str:
        value, form = row[column], ".0%" if column == "pause_share" else ".1f"
        return "-" if value is None else value if isinstance(value, str) else f"{value:{form}}"

    if cells := [[cell(row, column) for column in _COLUMNS] for row in rows]:
        print_table([_SHORT_NAMES.get(column, column) for column in _COLUMNS], cells)
