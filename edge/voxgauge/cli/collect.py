"""voxgauge collect"""

import os
import signal
from contextlib import suppress
from typing import Any

import click

from voxgauge.cli.output import start_logging
from voxgauge.errors import VoxgaugeError


@click.command()
@click.option("--broker", metavar="URL", help="mqtt://, mqtts://, ws:// or wss://.")
@click.option("--username", metavar="NAME", help="For the broker.")
@click.option("--password-file", metavar="FILE", help="Or set VOXGAUGE_PASSWORD.")
@click.option("--ca-file", metavar="FILE", help="Trust this authority for the broker.")
@click.option("--cert-file", metavar="FILE", help="A client certificate.")
@click.option("--key-file", metavar="FILE", help="Its private key.")
@click.option("--database", metavar="URL", help="postgresql://USER@HOST:PORT/NAME.")
@click.option("--database-password-file", metavar="FILE", help="Or set PGPASSWORD.")
@click.option(
    "--topic", multiple=True, metavar="FILTER", help="Devices; repeatable. Default: voxgauge/+."
)
@click.option("--client-id", metavar="ID", help="Default: made from the topics and the database.")
def collect(**flags: Any) -> None:
    """Write a fleet's summaries to PostgreSQL, once each, and fetch any that went missing.

    Each option can also be a VOXGAUGE_* variable.
    """
    try:
        import psycopg  # noqa: F401
    except ImportError as error:
        raise VoxgaugeError("collect needs the fleet extra: install 'voxgauge[fleet]'") from error
    from voxgauge.fleet.collector import Collector
    from voxgauge.fleet.settings import load_collector_settings

    settings = load_collector_settings(flags, os.environ)
    start_logging(verbose=False)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        Collector(settings).run()
