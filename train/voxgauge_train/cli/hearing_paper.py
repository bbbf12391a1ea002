"""`voxgauge-train hearing-paper`"""

from pathlib import Path
from typing import Any, get_args

import click
import msgspec

from voxgauge_train.cli._hearing import bfloat16_option, needs_hearing_extra, progress
from voxgauge_train.cli._options import EXISTING_FOLDER, FOLDER
from voxgauge_train.data.corpora.cpc3_split import Split
from voxgauge_train.hearing.three_branch.settings import Settings

_DEFAULTS = Settings()


@click.command(context_settings={"show_default": True})
@click.argument("data", type=EXISTING_FOLDER)
@click.option("--out", required=True, type=FOLDER, help="The run's folder. A run in it is resumed.")
@click.option("--whisper", default=_DEFAULTS.whisper, help="A name on Hugging Face, or a folder.")
@click.option(
    "--speech-encoder",
    default=_DEFAULTS.speech_encoder,
    help="Likewise: a WavLM, or a wav2vec 2.0 such as facebook/wav2vec2-base-960h.",
)
@click.option("--speech-layers", type=click.IntRange(1), help="Keep only its first layers.")
@click.option(
    "--split",
    type=click.Choice(get_args(Split)),
    default="unseen",
    help="For CPC3: keep sentences, listeners and systems apart, or only sentences, or nothing.",
)
@click.option("--most", type=click.IntRange(4), help="Train on so many, and validate on a quarter.")
@click.option("--epochs", default=200, type=click.IntRange(1))
@click.option("--width", default=_DEFAULTS.width, type=click.Choice([16, 32, 64, 128, 256, 512]))
@click.option(
    "--learning-rate", default=_DEFAULTS.learning_rate, type=click.FloatRange(0, 1, min_open=True)
)
@bfloat16_option
@click.option("--seed", default=_DEFAULTS.seed, type=click.IntRange(0))
def command(
    data: Path,
    out: Path,
    split: Split,
    most: int | None,
    epochs: int,
    **chosen: Any,
) -> None:
    """Train the three-branch network on DATA: a copy of CPC3, or a folder from hearing-scenes.

    Writes results.json and, for each of CPC3's other sets, submission.<set>.csv.
    """
    with needs_hearing_extra():
        from voxgauge_train.hearing.examples import SOURCES_FILE
        from voxgauge_train.hearing.three_branch.training import train_on_cpc3, train_on_scenes

    if (data / SOURCES_FILE).is_file():
        results = train_on_scenes(data, out, Settings(**chosen), most, epochs, progress)
    else:
        results = train_on_cpc3(data, out, Settings(**chosen), split, most, epochs, progress)
    text = msgspec.json.format(msgspec.json.encode(results)).decode()
    (out / "results.json").write_text(text)
    click.echo(text)
