"""Options that several commands share."""

from pathlib import Path

import click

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
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
# Scripts may always pass it: a monitor that serves no dashboard already does as it asks.
no_dashboard = click.option("--no-dashboard", is_flag=True, hidden=True, expose_value=False)
