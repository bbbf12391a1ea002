"""What the commands that manage a history share."""

import os
import sys
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from voxgauge.cli import options
from voxgauge.cli.output import print_table
from voxgauge.errors import SettingsError

if TYPE_CHECKING:
    from voxgauge.recordings import Listed
    from voxgauge.settings import Settings

place = options.together(options.config, options.state_dir)
yes = click.option("--yes", is_flag=True, help="Do not ask.")

_SHOWN_ID_DIGITS = 12


def settings_of(config: Path | None, flags: Mapping[str, Any]) -> "Settings":
    from voxgauge.settings import load_settings

    return load_settings(flags, os.environ, config)


def confirm(question: str, refusal: str) -> None:
    """Without a terminal nobody can answer, so `refusal` is raised."""
    if not sys.stdin.isatty():
        raise SettingsError(f"{refusal}; add --yes to do it")
    click.confirm(question, abort=True)


def print_json(row: "Listed") -> None:
    import msgspec

    from voxgauge.messages import rounded

    print(msgspec.json.encode(rounded(msgspec.to_builtins(row))).decode(), flush=True)


def print_listed(rows: Sequence["Listed"]) -> None:
    header = ("id", "date", "kind", "task", "result", "length", "name", "note")
    cells = [
        (
            *(short_id(row), when(row), row.kind, row.task, result(row)),
            *(f"{row.duration_s:.0f} s", row.name or "", note(row)),
        )
        for row in rows
    ]
    print_table(header, cells)


def short_id(row: "Listed") -> str:
    return row.id[:_SHOWN_ID_DIGITS]


def when(row: "Listed") -> str:
    return f"{row.start:%Y-%m-%d %H:%M}" if isinstance(row.start, datetime) else str(row.start)


def result(row: "Listed") -> str:
    """The score, or for an exercise the first measure that free speech does not have."""
    from voxgauge.measures import MEASURES

    if row.score is not None:
        return f"{row.score:.0f}"
    for name, value in row.measures.items():
        if "reading" not in (measure := MEASURES[name]).tasks and measure.unit and row.counted:
            return f"{value:.{measure.decimals}f} {measure.unit}"
    return "-"


def note(row: "Listed") -> str:
    if row.not_counted == "unfamiliar_voice":
        return "does not sound like the earlier voice, so it counts only if the change lasts"
    if row.not_counted:
        return f"not counted: {row.not_counted.replace('_', ' ')}"
    return "does not sound like the earlier voice" if row.unfamiliar_voice else ""
