"""voxgauge demo"""

import logging
import os
import sys
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from voxgauge.cli import options
from voxgauge.cli.output import start_logging
from voxgauge.demo import RECORDING

log = logging.getLogger(__name__)


@click.command()
@options.model
@options.backend
@options.broker
@options.listen
@options.fast
@options.dashboard
@options.dashboard_access
@click.option("--repeat/--once", default=None, help="Default: go on until Ctrl-C, on a terminal.")
def demo(repeat: bool | None, **flags: Any) -> None:
    """Run the monitor on a synthetic voice, with guided practice and a simulated history.

    It needs no microphone or broker, reads no settings, and leaves nothing behind.
    """
    from voxgauge.models.bundle import Bundle
    from voxgauge.monitor.assembly import run_monitor
    from voxgauge.monitor.demo_speaker import DEMO_PLAN
    from voxgauge.practice import PlanBook
    from voxgauge.settings import load_access, load_settings
    from voxgauge.system.time_zone import system_zone
    from voxgauge.trends import fill_simulated

    start_logging(verbose=True)
    with TemporaryDirectory(prefix="voxgauge-demo-") as folder:
        fixed = {"input": str(RECORDING), "id": "demo", "state_dir": f"{folder}/monitor"}
        settings = load_settings(flags | fixed, {})
        access = load_access(settings, os.environ) if settings.dashboard else None
        # In a folder of its own, so that no made-up trend is published.
        spec = Bundle.find(settings.model[0]).spec
        simulated = Path(folder, "simulated") if access and spec.trend else None
        if simulated:
            fill_simulated(simulated, spec, zone=system_zone())
        if repeat is None:
            repeat = settings.dashboard and not settings.fast and sys.stdout.isatty()
        log.info("scoring a synthetic voice, not a real person; nothing is played aloud")
        if repeat:
            settings.state_folder.mkdir()
            PlanBook().set(DEMO_PLAN, datetime.now(UTC)).save(settings.state_folder)
            log.info("press Start on the dashboard to watch it practise, and Ctrl-C here to end")
        run_monitor(settings, access=access, history_folder=simulated, demo_speaker=repeat)
