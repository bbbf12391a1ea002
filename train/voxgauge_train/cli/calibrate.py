"""`voxgauge-train calibrate`"""

import shutil
from pathlib import Path

import click

from voxgauge.models.bundle import SHIPPED, SPEC_FILE, Bundle, write_spec
from voxgauge_train.cli._healthy import healthy_options, read_healthy
from voxgauge_train.cli._options import FOLDER, layout_option, read_and_report


@click.command()
@click.argument("model")
@click.argument("corpus", type=click.Path(path_type=Path))
@click.option("--out", type=FOLDER, help="Write a new bundle here, and leave MODEL as it is.")
@layout_option
@healthy_options
def command(
    model: str,
    corpus: Path,
    out: Path | None,
    layout: str | None,
    healthy: tuple[Path, ...],
    healthy_label: tuple[str, ...],
) -> None:
    """Set a bundle's class boundaries from the sentences of a corpus labelled by severity.

    The result has a name and a version of its own.
    """
    from voxgauge_train.evaluation.validity.calibration import calibrate, renamed

    bundle = Bundle.find(model)
    if not out and bundle.folder.resolve().parent == SHIPPED.resolve():
        raise click.UsageError("a shipped model stays as it is: give --out for the calibrated copy")
    graded = read_and_report(corpus, layout)
    spec = renamed(calibrate(bundle, graded, read_healthy(healthy, healthy_label)))
    if out and out.resolve() != bundle.folder.resolve():
        shutil.copytree(bundle.folder, out, dirs_exist_ok=True)
    write_spec((out or bundle.folder) / SPEC_FILE, spec)
    click.echo(f"Boundaries: {', '.join(map(str, spec.scale.boundaries))}")
    click.echo(f"The model is now {spec.name}, version {spec.version}.")
