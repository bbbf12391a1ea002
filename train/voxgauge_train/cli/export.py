"""`voxgauge-train export`"""

from pathlib import Path
from typing import get_args

import click

from voxgauge_train.cli._options import EXISTING_FOLDER, FOLDER
from voxgauge_train.export.precision import Precision
from voxgauge_train.export.quiet import quiet
from voxgauge_train.papers.fitting.run_folder import RunFolder


@click.command()
@click.argument("run", type=EXISTING_FOLDER)
@click.option("--out", required=True, type=FOLDER, help="The bundle's folder.")
@click.option(
    "--precision",
    type=click.Choice(get_args(Precision)),
    help="[default: int8, or dynamic for dbgnet]",
)
@click.option("--name", help="The model's name in results and topics.  [default: the folder's]")
@click.option("--terms", help="The training data's terms of use, which the model inherits.")
def command(
    run: Path, out: Path, precision: Precision | None, name: str | None, terms: str | None
) -> None:
    """Make a model bundle from the folder that fit wrote."""
    folder = RunFolder(run)
    folder.setup()  # A wrong folder is refused before TensorFlow's slow start.
    with quiet():
        from voxgauge_train.papers.bundle import export_bundle

    spec = export_bundle(folder, out, precision=precision, name=name, terms=terms).spec
    size = (out / spec.network.file).stat().st_size
    click.echo(f"Wrote {spec.name} {spec.version} to {out} ({size / 1000:.0f} KB)")
