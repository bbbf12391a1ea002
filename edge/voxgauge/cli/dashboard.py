"""voxgauge dashboard"""

import os
from pathlib import Path
from typing import Any

import click

from voxgauge.cli import options
from voxgauge.cli.output import start_logging


@click.command()
@options.config
@click.option("--broker", metavar="URL", help="Default: the embedded one of a monitor here.")
@options.broker_login
@options.dashboard_access
@click.option("--state-dir", metavar="DIR", help="A monitor's folder, to show its history too.")
@click.option("--id", metavar="NAME", help="That monitor's --id, if it was given one.")
def dashboard(config: Path | None, **flags: Any) -> None:
    """Serve the dashboard for every device on a broker, until Ctrl-C."""
    from voxgauge.monitor.assembly import run_dashboard
    from voxgauge.settings import load_access, load_login, load_settings

    settings = load_settings(flags, os.environ, config)
    start_logging(verbose=settings.verbose)
    run_dashboard(settings, load_login(settings, os.environ), load_access(settings, os.environ))
