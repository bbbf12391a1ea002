"""`voxgauge-train hearing-scenes`"""

import json
from pathlib import Path

import click

from voxgauge_train.cli._hearing import material_options, needs_hearing_extra
from voxgauge_train.cli._options import FOLDER, read_and_report


@click.command()
@click.argument("folder", type=FOLDER)
@material_options
@click.option(
    "--sentences",
    default=8000,
    type=click.IntRange(1),
    show_default=True,
    help="For training; each is heard in four scenes. Validation and test get a fortieth as many.",
)
@click.option("--seed", default=0, type=click.IntRange(0), show_default=True)
def command(
    folder: Path, speech: tuple[Path, ...], noise: Path, rooms: Path, sentences: int, seed: int
) -> None:
    """Build hearing-aid scenes in FOLDER and label them with HASPI.

    An interrupted run goes on where it stopped. Runs with different seeds add to the same folder,
    and can go side by side.
    """
    with needs_hearing_extra():
        from voxgauge_train.hearing.examples import SOURCES_FILE
        from voxgauge_train.hearing.labelling import label_scenes
        from voxgauge_train.hearing.material import PARTS, Material

    corpora = [read_and_report(path, None) for path in speech]
    sources = {}
    for part in reversed(PARTS):
        material = Material.load(corpora, noise, rooms, part)
        sources[part] = {
            "speakers": list(material.speakers),
            "rooms": list(material.rooms),
            "noises": len(material.acoustics.noises),
        }
        folder.mkdir(parents=True, exist_ok=True)
        (folder / SOURCES_FILE).write_text(json.dumps(sources, indent=1))
        count = sentences if part == "training" else -(-sentences // 40)
        label_scenes(material, folder / part, count, seed)
