"""`voxgauge-train hearing-fit`"""

import json
from pathlib import Path

import click

from voxgauge_train.cli._hearing import bundle_options, progress
from voxgauge_train.cli._options import EXISTING_FOLDER
from voxgauge_train.hearing.examples import SOURCES_FILE, read_examples
from voxgauge_train.quiet import quiet


@click.command()
@click.argument("scenes", type=EXISTING_FOLDER)
@bundle_options("hearing")
def command(scenes: Path, out: Path, name: str, steps: int, seed: int) -> None:
    """Train an edge bundle on the SCENES that hearing-scenes labelled with HASPI."""
    training, validation = (
        list(read_examples(scenes / part)) for part in ("training", "validation")
    )
    sources = json.loads((scenes / SOURCES_FILE).read_text())["training"]
    with quiet():
        from voxgauge_train.hearing.edge.export import export
        from voxgauge_train.hearing.edge.fit import fit

    bundle = export(
        fit(training, validation, steps=steps, seed=seed, report=progress),
        out,
        name=name,
        description="Predicts HASPI for one ear, without the clean reference",
        training={"labels": "HASPI", "examples": len(training), "steps": steps, "seed": seed}
        | {"terms": "Those of the speech, the noises and the rooms: see README.md"}
        | sources,
    )
    click.echo(f"wrote {bundle.folder}, version {bundle.spec.version}")
