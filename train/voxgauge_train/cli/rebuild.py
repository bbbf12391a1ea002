"""`voxgauge-train rebuild`"""

import os
from pathlib import Path

import click

from voxgauge_train.cli._healthy import healthy_options
from voxgauge_train.cli._options import EXISTING_FOLDER, FOLDER, read_and_report
from voxgauge_train.data.simulate.sources import healthy_clips
from voxgauge_train.errors import CorpusError
from voxgauge_train.export.quiet import quiet

_STUDENTS = ("cnn", "lstm")
_PARTS = ("gate", "clarity", "recogniser", *_STUDENTS)
_DRAWS_PER_REEL = 40


@click.command()
@click.argument("parts", nargs=-1, required=True, type=click.Choice(_PARTS))
@healthy_options
@click.option("--noise", required=True, type=EXISTING_FOLDER, help="A folder of noise and music.")
@click.option("--rooms", required=True, type=EXISTING_FOLDER, help="A folder of room responses.")
@click.option("--graded", type=EXISTING_FOLDER, help="Real speakers, labelled by severity.")
@click.option(
    "--hold-out",
    default="",
    metavar="SPEAKERS",
    help="Graded speakers, by commas, whom cnn and lstm never meet.",
)
@click.option(
    "--guided-design",
    default="",
    metavar="NAMES",
    help="Speakers and languages that helped to choose the design.",
)
@click.option(
    "--work", required=True, type=FOLDER, help="Finished stages are kept and reused here."
)
@click.option("--out", required=True, type=FOLDER, help="Each part is written to a folder in this.")
@click.option(
    "--whisper", default="openai/whisper-tiny.en", show_default=True, help="Name or folder."
)
@click.option("--draws", default=2000, type=click.IntRange(4), show_default=True, help="The size.")
@click.option("--seed", default=2, type=click.IntRange(0), show_default=True)
def command(
    parts: tuple[str, ...],
    healthy: tuple[Path, ...],
    healthy_label: tuple[str, ...],
    noise: Path,
    rooms: Path,
    graded: Path | None,
    hold_out: str,
    guided_design: str,
    work: Path,
    out: Path,
    whisper: str,
    draws: int,
    seed: int,
) -> None:
    """Train the speech gate, the default model, the recogniser, or the distilled cnn and lstm.

    All but the gate need PyTorch. The gate leaves a corpus of simulated dysarthria in
    WORK/simulated, where `fit` can use it.
    """
    corpora, labels = (
        [read_and_report(path, None) for path in healthy],
        list(map(str.lower, healthy_label)),
    )
    if not (clips := healthy_clips(corpora, labels)):
        raise CorpusError("there is no healthy speech: give --healthy, and check --healthy-label")
    reference, jobs = read_and_report(graded, None) if graded else None, os.cpu_count() or 1
    with quiet():
        from voxgauge_train.cli._stages import GateBuild, claim
        from voxgauge_train.data.augment import Acoustics

    acoustics = Acoustics.load(noise, rooms)
    if "gate" in parts:
        GateBuild(clips, acoustics, work, draws, seed, jobs).gate(out / "gate")
        click.echo(f"Wrote {out / 'gate'}")
    if set(parts) == {"gate"}:
        return
    with quiet():
        from voxgauge_train.clarity.build import Build
        from voxgauge_train.clarity.material import Material
        from voxgauge_train.papers.distilling.build import distil

    sounds = len(acoustics.noises) + len(acoustics.rooms)
    claim(work, draws=draws, seed=seed, clips=len(clips), sounds=sounds, encoder=Path(whisper).name)
    build = Build(
        material=Material.sort(corpora, labels),
        graded=reference,
        acoustics=acoustics,
        whisper=whisper,
        work=work,
        reels=-(-draws // _DRAWS_PER_REEL),
        seed=seed,
        jobs=jobs,
        report=click.echo,
    )
    for part in (part for part in _PARTS[1:] if part in parts):
        if part == "clarity":
            build.clarity(out / part, _names(guided_design))
        elif part == "recogniser":
            build.recogniser(out / part)
        else:
            distil(part, build, _names(hold_out), out / part)
        click.echo(f"Wrote {out / part}")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
