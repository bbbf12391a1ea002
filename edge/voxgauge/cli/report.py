"""voxgauge report"""

import os
import sys
from datetime import datetime
from pathlib import Path

import click

from voxgauge.cli import options
from voxgauge.errors import SettingsError, VoxgaugeError
from voxgauge.system.text import printable

_DATE = click.DateTime(["%Y-%m-%d"])


@click.command()
@click.option("--from", "first", type=_DATE, metavar="DATE", help="Default: the first day.")
@click.option("--to", "last", type=_DATE, metavar="DATE", help="As 2025-03-31. Default: today.")
@click.option(
    "--output",
    "-o",
    type=Path,
    metavar="PATH",
    help="Or a folder, or - for standard output. Default: a page named for the person, in this"
    " folder, and standard output for CSV.",
)
@click.option("--csv", "as_csv", is_flag=True, help="A table instead. A .csv --output implies it.")
@click.option(
    "--by", type=click.Choice(["day", "week", "session"]), help="The table's rows. Default: day."
)
@click.option("--model", metavar="NAME", help="Default: the monitor's first.")
@options.config
@options.state_dir
def report(
    first: datetime | None,
    last: datetime | None,
    output: Path | None,
    as_csv: bool,
    by: str | None,
    model: str | None,
    config: Path | None,
    state_dir: str | None,
) -> None:
    """Write the history as one printable page, or as CSV. The monitor may keep running."""
    from voxgauge.report import report_csv, report_file_name, report_html
    from voxgauge.settings import load_settings
    from voxgauge.trends import History

    as_csv = as_csv or (output is not None and output.suffix.lower() == ".csv")
    if output is not None and output.suffix.lower() in (".pdf", ".xlsx", ".xls", ".docx"):
        raise SettingsError(f"{output}: name it .html or .csv; a browser prints the page to PDF")
    if by and not as_csv:
        raise SettingsError("--by chooses the rows of a table; add --csv")
    settings = load_settings({"state_dir": state_dir}, os.environ, config)
    history = History(settings.state_folder)
    days = first.date() if first else None, last.date() if last else None
    if as_csv:
        text = report_csv(history, *days, model=model, by=by or "day")
    else:
        text = report_html(history, *days, model=model)
    output = output or Path("-" if as_csv else ".")
    if output != Path("-") and output.is_dir():
        name = report_file_name(history, (by or "day") if as_csv else "")
        # A locale such as Latin-1 cannot spell every name.
        encoding = sys.getfilesystemencoding()
        output /= name.encode(encoding, "ignore").decode(encoding)
    _write(text, output)


def _write(text: str, output: Path) -> None:
    if output == Path("-"):
        sys.stdout.buffer.write(text.encode())
        return
    # Excel reads UTF-8 only after a byte order mark.
    content = text.encode("utf-8-sig" if output.suffix.lower() == ".csv" else "utf-8")
    try:
        output.touch(0o600)  # It is about someone's health.
        output.write_bytes(content)
    except OSError as error:
        raise VoxgaugeError(f"cannot write {output}: {error.strerror}") from error
    encoding = sys.stdout.encoding
    print(f"Wrote {printable(str(output))}".encode(encoding, "replace").decode(encoding))
