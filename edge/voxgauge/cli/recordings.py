"""voxgauge recordings"""

from pathlib import Path

import click

from voxgauge.cli import _history, options


@click.command()
@_history.place
@options.as_json
def recordings(config: Path | None, state_dir: str | None, as_json: bool) -> None:
    """List the history's sessions, recordings and trials, oldest first."""
    from voxgauge.recordings.listing import list_recordings

    rows = list_recordings(_history.settings_of(config, {"state_dir": state_dir}).state_folder)
    if as_json:
        for row in rows:
            _history.print_json(row)
    elif rows:
        _history.print_listed(rows)
    else:
        print("The history has no sessions, recordings or trials.")
