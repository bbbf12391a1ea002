"""voxgauge compare"""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from voxgauge.cli import options
from voxgauge.cli.output import print_table
from voxgauge.errors import SettingsError, VoxgaugeError
from voxgauge.system.text import printable

if TYPE_CHECKING:
    from voxgauge.comparison import Comparison
    from voxgauge.comparison.results_file import Columns


@click.command()
@click.argument("results", nargs=-1, required=True, type=Path, metavar="RESULTS.csv...")
@click.option("--by", metavar="COLUMN", help="It names the setting. Default: setting or label.")
@click.option("--against", metavar="COLUMN", help="It holds the SNR in dB. Default: snr.")
@click.option(
    "--sentence", metavar="COLUMN", help="It pairs trials. Default: sentence or reference."
)
@click.option(
    "--within",
    multiple=True,
    metavar="COLUMN",
    help="Compare apart for each of its values; repeatable, or none."
    " Default: model, method, hearing_loss and masker.",
)
@click.option("--baseline", metavar="SETTING", help="Default: the first.")
@click.option(
    "--measure",
    type=click.Choice(["score", "left", "right", "mbstoi", "hasqi"], case_sensitive=False),
    default="score",
    help="Default: score.",
)
@click.option(
    "--criterion", type=float, metavar="SCORE", help="Of the threshold. Default: half the scale."
)
@click.option(
    "--output",
    "-o",
    type=Path,
    metavar="FILE",
    help="The page; the CSV is written beside it. Default: RESULTS-comparison.html.",
)
@options.as_json
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
def compare(
    results: tuple[Path, ...],
    within: tuple[str, ...],
    baseline: str | None,
    criterion: float | None,
    output: Path | None,
    as_json: bool,
    as_csv: bool,
    **named: Any,
) -> None:
    """Say which setting is better, by how many dB and how surely.

    It reads what `score --csv` or `sweep` wrote, prints a table, and writes it as CSV and as a page
    with plots.
    """
    from voxgauge import comparison
    from voxgauge.comparison import table
    from voxgauge.comparison.page import render_page
    from voxgauge.comparison.results_file import FULL_SCORES, Columns, read_trials

    if as_json and as_csv:
        raise click.UsageError("give --json or --csv, not both")
    page_path, csv_path = _outputs(results, output)
    groups, columns = read_trials(results, Columns(within=within or None, **named))
    comparisons = {}
    for heading, trials in groups.items():
        try:
            comparisons[heading] = comparison.compare(
                trials,
                baseline=baseline,
                full_score=FULL_SCORES[columns.measure],
                criterion=criterion,
            )
        except SettingsError as error:
            raise SettingsError(f"{heading}: {error}" if heading else str(error)) from error
    if not any(setting.trials for each in comparisons.values() for setting in each.settings):
        reasons = {trial.reason for trials in groups.values() for trial in trials if trial.reason}
        why = f" ({', '.join(sorted(reasons))})" if reasons else ""
        raise VoxgaugeError(f"{results[0]}: no row has a {columns.measure}{why}")
    remarks, sheet = list(_remarks(columns, comparisons)), table.csv_text(comparisons)
    if as_csv:
        print(sheet, end="")
    elif as_json:
        for record in table.records(comparisons):
            print(json.dumps(record))
    else:
        _print(comparisons, remarks)
    page = render_page(comparisons, measure=columns.measure, remarks=remarks)
    for path, text in [(page_path, page), (csv_path, sheet)]:
        try:
            path.write_text(text, encoding="utf-8", newline="")
        except OSError as error:
            raise VoxgaugeError(f"{path}: {error.strerror}; choose another with -o") from error
    print(printable(f"Wrote {page_path} and {csv_path}."), file=sys.stderr)


def _outputs(results: Sequence[Path], output: Path | None) -> tuple[Path, Path]:
    stem = results[0].parent / f"{results[0].stem}-comparison"
    if output is not None:
        stem = output / stem.name if output.is_dir() else output
        if stem.suffix.lower() in (".html", ".htm", ".csv"):
            stem = stem.with_suffix("")
    paths = [Path(f"{stem}{suffix}") for suffix in (".html", ".csv")]
    page, sheet = (
        output if output and output.suffix.lower() in kinds else path
        for path, kinds in zip(paths, [(".html", ".htm"), (".csv",)], strict=True)
    )
    # Such as results.html, for results.csv.
    if sheet.exists() and any(each.exists() and sheet.samefile(each) for each in results):
        if sheet == output:
            raise SettingsError(f"{output} holds the results: give -o another name")
        sheet = Path(f"{stem}-comparison.csv")
    return page, sheet


def _remarks(columns: "Columns", comparisons: Mapping[str, "Comparison"]) -> Iterator[str]:
    against = f" against {columns.against}" if columns.against else ""
    pairs = f", paired by {columns.sentence}" if columns.sentence else ""
    yield f"The {columns.measure} of each {columns.by}{against}{pairs}."
    if not columns.against:
        yield "For thresholds and benefits in dB, name the column of SNRs with --against."
    if columns.sentence in (None, "file"):
        each = "file name" if columns.sentence else "row"
        yield f"Each {each} is taken to be one sentence. If a column names it, give --sentence."
    if len(comparisons) > 1 and any(len(each.settings) < 2 for each in comparisons.values()):
        apart = " or ".join(columns.within or ())
        yield f"Rows that differ in {apart} are kept apart; to pool them, give --within none."


def _print(comparisons: Mapping[str, "Comparison"], remarks: Sequence[str]) -> None:
    from voxgauge.comparison import table

    print(*map(printable, remarks), sep="\n")
    for heading, comparison in comparisons.items():
        print(f"\n{printable(heading)}" if heading else "")
        print_table(*table.cells(comparison))
        print("", *map(printable, table.findings(comparison)), sep="\n")
