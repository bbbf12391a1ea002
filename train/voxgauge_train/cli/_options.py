"""What several commands share."""

from pathlib import Path

import click

from voxgauge_train.data.corpora import LAYOUTS, Corpus, read_corpus

EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

layout_option = click.option(
    "--layout",
    type=click.Choice(list(LAYOUTS)),
    help="How the corpus is arranged. By default, the first of these that fits.",
)
rating_option = click.option(
    "--rating", metavar="COLUMN", help="Use the continuous ratings in this column of the manifest."
)


def read_and_report(path: Path, layout: str | None) -> Corpus:
    corpus = read_corpus(path, layout)
    line = f"{corpus.name}: {len(corpus.clips)} clips of {len(corpus.speakers)} speakers"
    if corpus.unreadable:
        line += f"; skipped {len(corpus.unreadable)} unreadable, such as {corpus.unreadable[0]}"
    click.echo(line, err=True)
    return corpus
