"""`voxgauge-train fit`"""

from pathlib import Path

import click
from msgspec.structs import replace

from voxgauge.models.bundle import SPEC_FILE, Bundle, shipped_models
from voxgauge_train.cli._options import (
    EXISTING_FOLDER,
    FOLDER,
    layout_option,
    rating_option,
    read_and_report,
)
from voxgauge_train.export.quiet import quiet
from voxgauge_train.papers.fitting.start import Start
from voxgauge_train.papers.recipe import load_recipe, shipped_recipes


@click.command(epilog=f"Shipped recipes: {', '.join(shipped_recipes())}.")
@click.argument("recipe")
@click.argument("corpora", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--out", required=True, type=FOLDER, help="The run's folder.")
@layout_option
@click.option("--noise", type=EXISTING_FOLDER, help="Augment with the noises in this folder.")
@click.option("--rooms", type=EXISTING_FOLDER, help="Augment with these room responses.")
@click.option(
    "--hold-out",
    multiple=True,
    metavar="SPEAKERS",
    help="The test speakers, separated by commas. By default they are drawn from each class.",
)
@click.option(
    "--set",
    "overrides",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change a field of the recipe, such as epochs=5 or split.by=clip. Repeatable.",
)
@click.option(
    "--from",
    "source",
    metavar="MODEL",
    help="Start from the weights of a run, a bundle or a shipped model, to adapt it.",
)
@click.option("--cache", type=FOLDER, help="Where features are kept.  [default: beside the run]")
@rating_option
@click.option(
    "--labels", help="To adapt a model to other classes: theirs, clearest first, by commas."
)
def command(
    recipe: str,
    corpora: tuple[Path, ...],
    out: Path,
    layout: str | None,
    noise: Path | None,
    rooms: Path | None,
    hold_out: tuple[str, ...],
    overrides: tuple[str, ...],
    source: str | None,
    cache: Path | None,
    rating: str | None,
    labels: str | None,
) -> None:
    """Train a recipe on one or more corpora.

    RECIPE is a shipped recipe or a YAML file. Each corpus is a folder or a CSV manifest.
    Repeat the command to resume a run that was stopped.

    RECIPE can also be `clarity`, or a bundle adapted from it. Then its score is adapted to the
    corpus's classes or ratings, and the new bundle is written to --out.
    """
    is_model = recipe.lower() in shipped_models() or (Path(recipe) / SPEC_FILE).is_file()
    if is_model and recipe.lower() not in shipped_recipes():
        from voxgauge_train.cli._adapting import adapt

        if noise or rooms or hold_out or overrides or source or cache:
            raise click.UsageError(
                "adapting a model takes only --out, --layout, --labels, --rating"
            )
        classes = [name.strip() for name in labels.split(",")] if labels else []
        own = [read_and_report(path, layout) for path in corpora]
        adapt(Bundle.find(recipe), own, out, labels=classes, rating=rating)
        return
    if rating or labels:
        raise click.UsageError("--rating and --labels adapt a model; a recipe has its own labels")
    plan = load_recipe(recipe, overrides)
    if speakers := tuple(filter(None, map(str.strip, ",".join(hold_out).split(",")))):
        plan = replace(plan, split=replace(plan.split, test_speakers=speakers))
    start = Start.find(source) if source else None
    read = [read_and_report(path, layout) for path in corpora]
    with quiet():
        from voxgauge_train.papers.fitting.fit import fit

    cache = cache or out.absolute().parent / "feature-cache"
    fit(plan, read, out, cache=cache, noise=noise, rooms=rooms, start=start, report=click.echo)
    advice = f" Make a bundle with: voxgauge-train export {out} --out FOLDER"
    click.echo(f"Finished.{'' if plan.research_only else advice}")
