"""`voxgauge-train hearing-evaluate`"""

import json
from pathlib import Path

import click
from msgspec.structs import replace

from voxgauge_train.cli._hearing import material_options, needs_hearing_extra
from voxgauge_train.cli._options import read_and_report


@click.command()
@click.argument("model")
@material_options
@click.option(
    "--sentences",
    default=150,
    type=click.IntRange(1),
    show_default=True,
    help="Each is heard in four scenes.",
)
@click.option("--seed", default=0, type=click.IntRange(0), show_default=True)
@click.option("--record", is_flag=True, help="Also write the results into the bundle's model.yaml.")
def command(
    model: str,
    speech: tuple[Path, ...],
    noise: Path,
    rooms: Path,
    sentences: int,
    seed: int,
    record: bool,
) -> None:
    """Compare a hearing MODEL with HASPI, on the speakers, noises and rooms kept for the test."""
    from voxgauge.models.bundle import SPEC_FILE, Bundle, write_spec

    bundle = Bundle.find(model)
    with needs_hearing_extra():
        from voxgauge_train.hearing.evaluation import evaluate
        from voxgauge_train.hearing.material import Material

    material = Material.load([read_and_report(path, None) for path in speech], noise, rooms, "test")
    results = evaluate(bundle, material, sentences, seed)
    click.echo(json.dumps(results, indent=2))
    if record:
        write_spec(bundle.folder / SPEC_FILE, replace(bundle.spec, results=results))
