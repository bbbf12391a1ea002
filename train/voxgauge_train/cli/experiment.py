"""`voxgauge-train experiment`"""

from pathlib import Path
from typing import get_args

import click
from msgspec.structs import replace

from voxgauge_train.cli._options import FOLDER, layout_option, read_and_report
from voxgauge_train.export.quiet import quiet
from voxgauge_train.papers.experiments.plan import Protocol, arms, load_plan, shipped_plans
from voxgauge_train.papers.fitting.targets import targets


@click.command(epilog=f"Shipped experiments: {', '.join(shipped_plans())}.")
@click.argument("name")
@click.argument("corpus", type=click.Path(path_type=Path))
@click.option("--out", required=True, type=FOLDER, help="Write trials, tables and pictures here.")
@layout_option
@click.option("--small", is_flag=True, help="Minutes on one core, in place of the paper's size.")
@click.option("--only", multiple=True, metavar="VARIANT", help="Run just this one. Repeatable.")
@click.option(
    "--split", type=click.Choice(get_args(Protocol)), help="Test every variant in just this way."
)
@click.option("--folds", type=click.IntRange(2), help="Cross-validate with this many folds.")
@click.option("--seeds", type=click.IntRange(1), help="Repeat everything with this many seeds.")
@click.option(
    "--set",
    "overrides",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change a field of every variant's recipe, such as epochs=5. Repeatable.",
)
@click.option(
    "--label",
    "other",
    type=click.Path(path_type=Path),
    help="Afterwards, label this other corpus with the first variant's model.",
)
@click.option("--cache", type=FOLDER, help="Where features are kept.  [default: beside --out]")
def command(
    name: str,
    corpus: Path,
    out: Path,
    layout: str | None,
    small: bool,
    only: tuple[str, ...],
    split: Protocol | None,
    folds: int | None,
    seeds: int | None,
    overrides: tuple[str, ...],
    other: Path | None,
    cache: Path | None,
) -> None:
    """Rerun one of the papers' experiments on a corpus.

    NAME is a shipped experiment or a YAML file. Repeat the command to resume it.
    """
    plan = load_plan(name)
    if split:
        variants = {key: replace(each, protocols=(split,)) for key, each in plan.variants.items()}
        plan = replace(plan, variants=variants)
    size = plan.small if small else plan.full
    size = replace(size, only=only or size.only, seeds=seeds or size.seeds)
    if folds:
        size = replace(size, folds=folds, folds_run=None, speaker_folds=folds)
    if other and plan.classifier != "network":
        raise click.UsageError(f"{name} trains no network to --label with")
    chosen, source = arms(plan, size, overrides), read_and_report(corpus, layout)
    targets(source.clips, chosen[0].recipe)  # Wrong labels are refused before any features.
    unlabelled = read_and_report(other, None) if other else None
    with quiet():
        from voxgauge_train.papers.experiments.labelling import label_corpus
        from voxgauge_train.papers.experiments.run import Experiment
        from voxgauge_train.papers.experiments.tables import summary

    cache = cache or out.absolute().parent / "feature-cache"
    experiment = Experiment(plan, size, chosen, source, out, cache, click.echo)
    if rows := experiment.run():
        click.echo(f"\n{summary(rows)}")
    if unlabelled:
        click.echo(
            f"\n{label_corpus(experiment.first_run(chosen[0].name), unlabelled, out, cache)}"
        )
