"""What the hearing commands share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import get_type_hints

import click
import msgspec

from voxgauge.models.spec import ModelSpec
from voxgauge_train.cli._options import EXISTING_FOLDER, FOLDER

bfloat16_option = click.option(
    "--bfloat16", is_flag=True, help="Faster where the processor has it, and else far slower."
)


def material_options(command: Callable[..., None]) -> Callable[..., None]:
    speech = click.option(
        "--speech",
        multiple=True,
        required=True,
        type=click.Path(path_type=Path),
        help="A corpus of clean, typical speech. Repeatable.",
    )
    noise = click.option("--noise", required=True, type=EXISTING_FOLDER, help="A folder of noises.")
    rooms = click.option(
        "--rooms", required=True, type=EXISTING_FOLDER, help="A folder of room responses."
    )
    return speech(noise(rooms(command)))


def bundle_options(name: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """For a command that trains the edge network. Those besides `out` and `name` are a `Plan`."""
    out = click.option("--out", required=True, type=FOLDER, help="The bundle's folder.")
    named = click.option(
        "--name", default=name, callback=_checked_name, show_default=True, help="The model's name."
    )
    whisper = click.option(
        "--whisper",
        default="openai/whisper-tiny",
        show_default=True,
        help="The encoder to start from: a name on Hugging Face, or a folder.",
    )
    recogniser = click.option(
        "--recogniser",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="A .npz of that encoder's weights after training to recognise phones: a better start.",
    )
    layers = click.option(
        "--layers",
        default=4,
        type=click.IntRange(1, 4),
        show_default=True,
        help="How many of the encoder's layers to keep.",
    )
    steps = click.option("--steps", default=10_000, type=click.IntRange(1), show_default=True)
    seconds = click.option(
        "--seconds", type=click.FloatRange(1), help="Train for no longer, with fewer steps."
    )
    batch = click.option(
        "--batch",
        default=8,
        type=click.IntRange(2, 1024),
        show_default=True,
        help="Labelled windows in a step. A GPU is best used with 128.",
    )
    seed = click.option("--seed", default=0, type=click.IntRange(0), show_default=True)
    options = out, named, whisper, recogniser, layers, steps, seconds, batch, seed, bfloat16_option
    return lambda command: reduce(lambda inner, option: option(inner), options[::-1], command)


def _checked_name(context: click.Context, option: click.Parameter, name: str) -> str:
    """Refused now, and not when the training is over."""
    try:
        msgspec.convert(name, get_type_hints(ModelSpec, include_extras=True)["name"])
    except msgspec.ValidationError as error:
        raise click.BadParameter("use up to 64 letters, digits, and _ . or - inside") from error
    return name


def progress(line: str) -> None:
    click.echo(line, err=True)


@contextmanager
def needs_hearing_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise click.ClickException(
            f"{error.name} is not installed; this command needs voxgauge[train,hearing]"
        ) from error
