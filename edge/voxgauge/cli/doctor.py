"""voxgauge doctor"""

import os
import sys
from pathlib import Path
from typing import Any

import click

from voxgauge.cli import options
from voxgauge.cli.run import run
from voxgauge.system.text import printable

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red", "skipped": None}


@click.command(params=list(run.params))
@click.option(
    "--seconds",
    type=click.IntRange(1, 300),
    default=10,
    metavar="S",
    help="How long to wait for speech. Default: 10.",
)
@options.as_json
def doctor(config: Path | None, seconds: int, as_json: bool, **flags: Any) -> None:
    """Check the models, clock, broker, microphone, level, clipping and disk, and say what to fix.

    It takes the settings of `run`, and leaves a running monitor undisturbed. The exit status is 1
    if a check failed.
    """
    import msgspec

    from voxgauge.doctor.examination import examine
    from voxgauge.settings import load_access, load_login, load_settings

    def prompt() -> None:
        print("Please say a sentence or two, from your usual place.", file=sys.stderr)

    settings = load_settings(flags, os.environ, config)
    login, access = load_login(settings, os.environ), load_access(settings, os.environ)
    failed = False
    for finding in examine(settings, login, access, patience_s=seconds, prompt=prompt):
        failed |= finding.status == "failed"
        if as_json:
            click.echo(msgspec.json.encode(finding))
            continue
        status = click.style(f"{finding.status:8}", fg=_COLOURS[finding.status])
        click.echo(f"{status} {finding.check:11} {printable(finding.detail)}")
        if finding.fix:
            click.echo(f"{'':20} {finding.fix}")
    sys.exit(1 if failed else 0)
