"""`voxgauge-train calibrate`"""

from pathlib import Path

import click

from voxgauge.models.bundle import Bundle
from voxgauge_train.cli._healthy import healthy_options, read_healthy
from voxgauge_train.cli._options import EXISTING_FOLDER, layout_option, read_and_report


@click.command()
@click.argument("bundle", type=EXISTING_FOLDER)
@click.argument("corpus", type=click.Path(path_type=Path))
@layout_option
@healthy_options
def command(
    bundle: Path,
    corpus: Path,
    layout: str | None,
    healthy: tuple[Path, ...],
    healthy_label: tuple[str, ...],
) -> None:
    """Set a bundle's class boundaries from the sentences of a corpus labelled by severity."""
    from voxgauge_train.evaluation.validity.calibration import calibrate

    graded = read_and_report(corpus, layout)
    boundaries = calibrate(Bundle.find(bundle), graded, read_healthy(healthy, healthy_label))
    click.echo(f"Boundaries: {', '.join(map(str, boundaries))}")
