"""voxgauge remove"""

from pathlib import Path

import click

from voxgauge.cli import _history


@click.command()
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@_history.place
@_history.yes
def remove(ids: tuple[str, ...], config: Path | None, state_dir: str | None, yes: bool) -> None:
    """Take sessions, recordings or trials out of the history and its trends.

    `voxgauge recordings` lists their ids. The monitor may be running, and tells its subscribers.
    """
    from voxgauge.recordings.listing import find_recordings, remove_recordings

    folder = _history.settings_of(config, {"state_dir": state_dir}).state_folder
    found = find_recordings(folder, ids)
    _history.print_listed(found)
    if not yes:
        _history.confirm("Remove for good?", "nothing was removed")
    print(f"Removed: {len(remove_recordings(folder, [each.id for each in found]))}.")
