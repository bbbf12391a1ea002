"""`voxgauge-train hearing-fit`"""

import json
from pathlib import Path
from typing import Any

import click

from voxgauge_train.cli._hearing import bundle_options, needs_hearing_extra, progress
from voxgauge_train.cli._options import EXISTING_FOLDER
from voxgauge_train.errors import RunError
from voxgauge_train.export.quiet import quiet


@click.command()
@click.argument("scenes", type=EXISTING_FOLDER)
@bundle_options("hearing")
def command(scenes: Path, out: Path, name: str, **plan: Any) -> None:
    """Train an edge bundle on the SCENES that hearing-scenes labelled with HASPI.

    Scenes that are added while it trains are used too.
    """
    from voxgauge_train.hearing.examples import SOURCES_FILE, NewShards

    if not (scenes / SOURCES_FILE).is_file():
        raise RunError(f"{scenes}: has no {SOURCES_FILE}; make the scenes with hearing-scenes")
    sources = json.loads((scenes / SOURCES_FILE).read_text())["training"]
    with needs_hearing_extra():
        from voxgauge_train.hearing.streaming.fit import Plan, fit
    with quiet():
        from voxgauge_train.hearing.streaming.export import export

    training, validation = (NewShards(scenes / part) for part in ("training", "validation"))
    weights, record = fit(training, validation, Plan(**plan), progress)
    terms = "Those of the encoder, the speech, the noises and the rooms: see README.md"
    bundle = export(
        weights,
        out,
        name=name,
        description="Predicts HASPI for one ear, without the clean reference",
        training={"labels": "HASPI", "terms": terms} | record | sources,
    )
    click.echo(f"wrote {bundle.folder}, version {bundle.spec.version}")
