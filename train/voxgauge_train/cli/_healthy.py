"""The options that name healthy speech."""

from collections.abc import Callable, Sequence
from pathlib import Path

import click

from voxgauge_train.cli._options import read_and_report
from voxgauge_train.data.corpora import Clip
from voxgauge_train.data.simulate.sources import healthy_clips


def healthy_options(command: Callable[..., None]) -> Callable[..., None]:
    corpora = click.option(
        "--healthy",
        multiple=True,
        type=click.Path(path_type=Path),
        help="A corpus of healthy speech. Every fourth speaker is left for evaluation. Repeatable.",
    )
    labels = click.option(
        "--healthy-label",
        multiple=True,
        default=["typical"],
        show_default=True,
        help="In a labelled corpus, use only the clips with this label. Repeatable.",
    )
    return corpora(labels(command))


def read_healthy(paths: Sequence[Path], labels: Sequence[str]) -> list[Clip]:
    corpora = [read_and_report(path, None) for path in paths]
    return healthy_clips(corpora, [label.lower() for label in labels])
