"""voxgauge run"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from voxgauge.cli import options
from voxgauge.cli.output import start_logging

if TYPE_CHECKING:
    from voxgauge.settings import Settings


@click.command()
@options.config
@click.option("--device", metavar="NAME", help="A microphone, by any part of its name.")
@click.option("--input", metavar="FILE", help="A recording, or - for 16-bit PCM on standard input.")
@click.option("--rate", metavar="HZ", help="Of piped PCM, or to ask of the microphone.")
@click.option("--channels", metavar="N", help="Of piped PCM, or to ask of the microphone.")
@options.channel
@options.fast
@click.option("--recorded-at", metavar="TIME", help="When the input began, as 2025-03-01T09:30.")
@click.option("--microphone-name", metavar="NAME", help="Each name has its own baseline.")
@options.model
@options.rig
@click.option(
    "--target", metavar="louder", help="Of two talkers, score this one. Default: neither."
)
@click.option("--reference-dir", metavar="DIR", help="The clean sentences that trials may name.")
@options.backend
@click.option("--id", metavar="NAME", help="The device's name in topics. Default: a random one.")
@options.state_dir
@click.option("--store-limit-mb", metavar="MB", help="The history's size cap. Default: 1000.")
@click.option("--time-zone", metavar="ZONE", help="As Europe/Oslo. Default: the history's.")
@click.option("--plan", metavar="FILE", help="The exercises to practise, in YAML.")
@click.option("--session-limit-s", metavar="S", help="End a forgotten session. Default: 3600.")
@click.option("--session-silence-s", metavar="S", help="End a silent session. Default: 300.")
@options.broker
@options.listen
@options.broker_login
@click.option("--home-assistant", is_flag=True, default=None, help="Publish MQTT discovery.")
@options.dashboard
@options.dashboard_access
@click.option("--verbose", is_flag=True, default=None, help="Log scores, trends and labels.")
def run(config: Path | None, **flags: Any) -> None:
    """Listen to a microphone or a recording, and publish over MQTT.

    Each option can also be a VOXGAUGE_* variable, or a key in the --config file.
    """
    from voxgauge.monitor.assembly import run_monitor
    from voxgauge.settings import load_access, load_login, load_settings

    settings = load_settings(flags, os.environ, config)
    start_logging(verbose=settings.verbose)
    access = load_access(settings, os.environ) if settings.dashboard else None
    run_monitor(_dated(settings), load_login(settings, os.environ), access)


def _dated(settings: "Settings") -> "Settings":
    """A file that is not played in real time is an import, and an old one is not today's speech."""
    file = settings.input
    if settings.recorded_at or not (settings.fast and file and file.is_file()) or settings.piped:
        return settings
    from msgspec.structs import replace

    from voxgauge.recordings.importing import own_date
    from voxgauge.store import history_zone

    zone = settings.time_zone or history_zone(settings.state_folder)
    return replace(settings, recorded_at=own_date(file, zone))
