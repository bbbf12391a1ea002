"""What `enroll` and `calibrate` share."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from voxgauge.cli import options
from voxgauge.errors import SettingsError

if TYPE_CHECKING:
    from voxgauge.scoring.scorer import Collector
    from voxgauge.settings import Settings
    from voxgauge.sources import Source

source_options = options.together(
    click.option("--config", type=Path, metavar="FILE", help="The monitor's settings file."),
    click.option("--device", metavar="NAME", help="A microphone, by any part of its name."),
    click.option("--input", metavar="FILE", help="A recording instead, or - for 16-bit PCM."),
    click.option("--rate", metavar="HZ", help="Of piped PCM, or to ask of the microphone."),
    click.option("--channels", metavar="N", help="Of piped PCM, or to ask of the microphone."),
    options.channel,
    click.option("--microphone-name", metavar="NAME", help="As given to `run`."),
    click.option("--state-dir", metavar="DIR", help="Default: ~/.local/state/voxgauge."),
)


@contextmanager
def claimed_state(config: Path | None, flags: dict[str, Any]) -> Iterator[tuple["Settings", Path]]:
    """A running monitor would not notice the change, so it must not be using the folder."""
    from voxgauge.settings import load_settings
    from voxgauge.system.state_folder import claim_state_folder

    settings = load_settings(flags, os.environ, config)
    folder = settings.state_folder
    with ExitStack() as stack:
        try:
            stack.enter_context(claim_state_folder(folder))
        except SettingsError as error:
            if not isinstance(error.__cause__, BlockingIOError):
                raise
            raise SettingsError(
                f"another voxgauge is using {folder}: do this on its dashboard, under Set up,"
                " or stop it first"
            ) from error
        yield settings, folder


@contextmanager
def opened_source(settings: "Settings") -> Iterator["Source"]:
    from msgspec.structs import replace

    from voxgauge.monitor.open_source import open_source
    from voxgauge.system.wakeup import Wakeup

    # The microphone's warnings promise to try again, and these commands do not.
    logging.getLogger("voxgauge.sources").setLevel(logging.ERROR)
    with ExitStack() as stack:
        yield open_source(replace(settings, fast=bool(settings.input)), Wakeup(), stack)


def listen(collector: "Collector", source: "Source", settings: "Settings", prompt: str) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn

    from voxgauge.scoring.voice_sample import PATIENCE_S, collect

    if not settings.input:
        print(prompt, file=sys.stderr)
    columns = BarColumn(), TaskProgressColumn(), "{task.description}"
    hidden = not sys.stderr.isatty()
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=hidden) as bar:
        task = bar.add_task("", total=1)
        for _ in collect(collector, source, channel=settings.channel, patience_s=PATIENCE_S):
            bar.update(task, completed=collector.progress, description=collector.problem or "")
