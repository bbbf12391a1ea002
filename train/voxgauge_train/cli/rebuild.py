"""`voxgauge-train rebuild`"""

import os
from pathlib import Path

import click

from voxgauge_train.cli._healthy import healthy_options, read_healthy
from voxgauge_train.cli._options import EXISTING_FOLDER, FOLDER, read_and_report
from voxgauge_train.errors import CorpusError
from voxgauge_train.export.quiet import quiet


@click.command()
@click.argument("parts", nargs=-1, required=True, type=click.Choice(["gate", "clarity"]))
@healthy_options
@click.option("--noise", required=True, type=EXISTING_FOLDER, help="A folder of noise and music.")
@click.option("--rooms", required=True, type=EXISTING_FOLDER, help="A folder of room responses.")
@click.option("--graded", type=EXISTING_FOLDER, help="Set class boundaries from this corpus.")
@click.option(
    "--work", required=True, type=FOLDER, help="Finished stages are kept and reused here."
)
@click.option("--out", required=True, type=FOLDER, help="Each part is written to a folder in this.")
@click.option("--whisper", default="openai/whisper-tiny", show_default=True, help="Name or folder.")
@click.option("--draws", default=2000, type=click.IntRange(4), show_default=True, help="The size.")
@click.option("--seed", default=2, type=click.IntRange(0), show_default=True)
def command(
    parts: tuple[str, ...],
    healthy: tuple[Path, ...],
    healthy_label: tuple[str, ...],
    noise: Path,
    rooms: Path,
    graded: Path | None,
    work: Path,
    out: Path,
    whisper: str,
    draws: int,
    seed: int,
) -> None:
    """Train the speech gate, the default model or both, on simulated dysarthria.

    The simulated corpus is left in WORK/simulated, where `fit` can use it.
    """
    clips = read_healthy(healthy, healthy_label)
    if not clips:
        raise CorpusError("there is no healthy speech: give --healthy, and check --healthy-label")
    reference = read_and_report(graded, None) if graded else None
    with quiet():
        from voxgauge_train.cli._stages import Rebuild
        from voxgauge_train.data.augment import Acoustics
        from voxgauge_train.evaluation.validity.calibration import calibrate

    rebuild = Rebuild(clips, Acoustics.load(noise, rooms), work, draws, seed, os.cpu_count() or 1)
    if "gate" in parts:
        rebuild.gate(out / "gate")
        click.echo(f"Wrote {out / 'gate'}")
    if "clarity" in parts:
        bundle = rebuild.clarity(out / "clarity", whisper)
        if reference:
            calibrate(bundle, reference, clips)
        click.echo(f"Wrote {bundle.folder}")
