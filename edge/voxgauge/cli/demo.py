"""voxgauge demo"""

import logging
from tempfile import TemporaryDirectory
from typing import Any

import click

from voxgauge.cli import options
from voxgauge.cli.output import start_logging
from voxgauge.demo import RECORDING

log = logging.getLogger(__name__)


@click.command()
@options.model
@options.broker
@options.listen
@options.fast
@options.no_dashboard
def demo(**flags: Any) -> None:
    """Run the monitor on a bundled synthetic recording.

    It needs no microphone or broker, reads no settings, and leaves nothing behind.
    """
    from voxgauge.service import run_monitor
    from voxgauge.settings import load_settings

    start_logging(verbose=True)
    with TemporaryDirectory(prefix="voxgauge-demo-") as folder:
        fixed = {"input": str(RECORDING), "id": "demo", "state_dir": folder}
        settings = load_settings(flags | fixed, {})
        log.info("scoring a synthetic voice, not a real person; nothing is played aloud")
        run_monitor(settings)
