"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path

import click

from voxgauge.measures import TASKS

_Command = Callable[..., None]


def together(*options: Callable[[_Command], _Command]) -> Callable[[_Command], _Command]:
    def add(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


config = click.option("--config", type=Path, metavar="FILE", help="A YAML file of settings.")
state_dir = click.option(
    "--state-dir", metavar="DIR", help="For history. Default: ~/.local/state/voxgauge."
)
model = click.option(
    "--model", multiple=True, metavar="NAME_OR_DIR", help="A shipped model or a bundle; repeatable."
)
broker = click.option(
    "--broker", metavar="URL", help="mqtt://, mqtts://, ws:// or wss://. Default: an embedded one."
)
listen = click.option(
    "--listen", metavar="HOST:PORT", help="Of the embedded broker. Default: 127.0.0.1:18830."
)
fast = click.option(
    "--fast", is_flag=True, default=None, help="Read a file as fast as possible, dropping nothing."
)
channel = click.option(
    "--channel",
    type=click.IntRange(1),
    metavar="N",
    help="Score this channel, counted from 1. Default: the loudest.",
)
task = together(
    click.option(
        "--task",
        type=click.Choice(TASKS, case_sensitive=False),
        help="What the person was asked to do. Default: speech.",
    ),
    click.option("--prompt", metavar="TEXT", help="The text of the task reading."),
)
rig = together(
    click.option(
        "--ears", metavar="L,R", help="A hearing model's channels. Default: 1,2 of stereo."
    ),
    click.option(
        "--hearing-loss",
        metavar="LOSS",
        help="none (default), mild, moderate, moderately_severe, dB HL, or 'left=... right=...'.",
    ),
    click.option(
        "--full-scale-db-spl",
        type=float,
        metavar="DB",
        help="The rig's sound level at 0 dBFS. Default: assume a comfortable level.",
    ),
)
backend = together(
    click.option(
        "--backend", type=click.Choice(["cpu", "gpu"], case_sensitive=False), help="Default: cpu."
    ),
    click.option("--delegate", type=Path, metavar="FILE", help="A LiteRT delegate's library."),
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
broker_login = together(
    click.option("--username", metavar="NAME", help="For the broker."),
    click.option("--password-file", metavar="FILE", help="Or set VOXGAUGE_PASSWORD."),
    click.option("--ca-file", metavar="FILE", help="Trust this authority for the broker."),
    click.option("--cert-file", metavar="FILE", help="A client certificate."),
    click.option("--key-file", metavar="FILE", help="Its private key."),
)
dashboard = click.option("--dashboard/--no-dashboard", default=None, help="Default: serve it.")
dashboard_access = together(
    click.option("--dashboard-listen", metavar="HOST:PORT", help="Default: 127.0.0.1:18880."),
    click.option(
        "--dashboard-password-file",
        metavar="FILE",
        help="Or set VOXGAUGE_DASHBOARD_PASSWORD. Needed off loopback.",
    ),
    click.option("--dashboard-hosts", metavar="NAME,...", help="Other names that it answers to."),
)
