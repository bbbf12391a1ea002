"""voxgauge bench"""

import json
from pathlib import Path
from typing import Any

import click

from voxgauge.cli import options
from voxgauge.cli.output import print_table


@click.command()
@options.model
@options.backend
@click.option(
    "--rate", type=click.IntRange(8000, 384_000), default=48_000, metavar="HZ", show_default=True
)
@click.option(
    "--seconds",
    type=click.IntRange(1, 86_400),
    default=120,
    metavar="S",
    show_default=True,
    help="Of speech, for each row.",
)
@options.as_json
def bench(
    model: tuple[str, ...],
    backend: Any,
    delegate: Path | None,
    rate: int,
    seconds: int,
    as_json: bool,
) -> None:
    """Say whether this board keeps up, and with what margin.

    One row for each shipped model, or one for the given models together. The last line is
    about the given models, or else the default one.
    """
    from msgspec import to_builtins

    from voxgauge.doctor.speed import measure_speed
    from voxgauge.messages import rounded
    from voxgauge.models.backend import Backend
    from voxgauge.models.bundle import DEFAULT_MODEL, shipped_models

    groups = [model] if model else [(name,) for name in shipped_models()]
    chosen = Backend(backend or "cpu", delegate)
    speeds = [
        measure_speed(group, sample_rate=rate, audio_s=seconds, backend=chosen) for group in groups
    ]
    rows = rounded(to_builtins(speeds))
    if as_json:
        print("\n".join(map(json.dumps, rows)))
    else:
        print_table(list(rows[0]), [[str(value) for value in row.values()] for row in rows])
        print(speeds[0 if model else groups.index((DEFAULT_MODEL,))].verdict())
