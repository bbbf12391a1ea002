"""voxgauge erase"""

import os
import sys
from pathlib import Path

import click

from voxgauge.cli import options
from voxgauge.errors import SettingsError
from voxgauge.system.text import printable


@click.command()
@options.config
@options.state_dir
@click.option("--yes", is_flag=True, help="Do not ask.")
def erase(config: Path | None, state_dir: str | None, yes: bool) -> None:
    """Delete the user's history, enrolled voice and calibrations, for good.

    Stop the monitor first. What was already published, and saved reports, are not reached.
    """
    from voxgauge.settings import load_settings
    from voxgauge.store.erasure import check_erasable, erase_user_data

    settings = load_settings({"state_dir": state_dir}, os.environ, config)
    folder = settings.state_folder
    check_erasable(folder)
    shown = printable(str(folder))
    if not yes:
        if not sys.stdin.isatty():
            raise SettingsError(f"this deletes the history in {shown} for good; add --yes to do it")
        click.confirm(f"Delete the history and enrolled voice in {shown} for good?", abort=True)
    erased = erase_user_data(folder)
    print(f"Erased {shown}. Summaries deleted: {erased.summaries}.")
