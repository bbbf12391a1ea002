"""voxgauge history"""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from voxgauge.cli import _history
from voxgauge.errors import VoxgaugeError
from voxgauge.system.text import printable


@click.command()
@click.option("--name", metavar="TEXT", help="Whose history it is, for reports. '' removes it.")
@click.option("--time-zone", metavar="ZONE", help="Where its days begin, such as Europe/Oslo.")
@click.option(
    "--reset-baseline",
    metavar="[DATE]",
    is_flag=False,
    flag_value="now",
    help="Begin a new baseline now, or on that date.",
)
@click.option(
    "--undo-reset",
    metavar="[DATE]",
    is_flag=False,
    flag_value="latest",
    help="Undo the latest reset, or that date's.",
)
@_history.place
def history(
    name: str | None,
    reset_baseline: str | None,
    undo_reset: str | None,
    config: Path | None,
    **flags: Any,
) -> None:
    """Show or change the history's name, time zone and resets. The monitor may be running."""
    from voxgauge.recordings.dates import parse_time
    from voxgauge.store import queries
    from voxgauge.store.database import snapshot
    from voxgauge.store.editing import editing

    settings = _history.settings_of(config, flags)
    folder, zone = settings.state_folder, settings.time_zone if flags["time_zone"] else None
    if reset_baseline or undo_reset:
        with snapshot(folder):
            pass  # A mistyped folder must not become a new history.
    if (name, zone, reset_baseline, undo_reset) != (None,) * 4:
        with editing(folder, zone) as store:
            now = reset_baseline in (None, "now")
            reset_at = datetime.now(UTC) if now else parse_time(reset_baseline or "", store.zone)
            if undo_reset:
                day = None if undo_reset == "latest" else parse_time(undo_reset, store.zone).date()
                if not store.undo_reset(day):
                    raise VoxgaugeError(f"there is no reset to undo{f' on {day}' if day else ''}")
            if reset_baseline:
                store.reset_baseline(reset_at)
            if name is not None:
                store.name = name
    with snapshot(folder) as database:
        resets = [
            f"{each:%Y-%m-%d %H:%M}".removesuffix(" 00:00") for each in queries.resets(database)
        ]
        print(f"Name: {printable(queries.user_name(database) or 'none')}")
        print(f"Time zone: {queries.zone(database).key}")
        print(f"Baseline resets: {', '.join(resets) or 'none'}")
