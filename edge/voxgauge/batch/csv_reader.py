"""Reads a CSV file as people and spreadsheets save it."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

import chardet

from voxgauge.errors import SettingsError

LARGEST_BYTES = 256 << 20
_SEPARATORS = ",;\t|"
_MOST_ROWS_ABOVE_HEADER = 100

_Row = tuple[int, list[str]]


def read_table(path: Path, keys: Collection[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line, and its cells by column. Names are given as `lower_case`.

    The header is the row with a column named one of `keys`, which also shows the separator.
    Raises SettingsError, naming the file and the line.
    """
    text = _text(path)
    try:
        separator, header_line, columns = _header(text, keys)
        if repeated := [name for name in columns if name and columns.count(name) > 1]:
            raise ValueError(f"line {header_line}: two columns are named {repeated[0]!r}")
        for line, cells in _rows(text, separator):
            # Tables joined end to end repeat their header.
            if line <= header_line or _names(cells) == columns:
                continue
            if any(cells[len(columns) :]):
                raise ValueError(
                    f"line {line} has more cells than the header;"
                    f" put quotes round a cell that holds {separator!r}"
                )
            cells += [""] * (len(columns) - len(cells))
            yield line, {name: cell for name, cell in zip(columns, cells, strict=False) if name}
    except (ValueError, csv.Error) as error:
        raise SettingsError(f"{path}: {error}") from error


def column_name(text: str) -> str:
    return re.sub(r"[\W_]+", "_", text.lower()).strip("_")


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_BYTES + 1)
        if len(content) > LARGEST_BYTES:
            raise SettingsError(f"{path}: is over {LARGEST_BYTES >> 20} MB")
        return content.decode(
            chardet.detect(content, max_bytes=LARGEST_BYTES)["encoding"] or "utf8"
        )
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise SettingsError(f"{path}: is not text; save it as CSV in UTF-8") from error


def _header(text: str, keys: Collection[str]) -> tuple[str, int, list[str]]:
    candidates = [
        (separator, line, _names(cells))
        for separator in _SEPARATORS
        for line, cells in islice(_rows(text, separator, strict=False), _MOST_ROWS_ABOVE_HEADER)
        if any(name in keys for name in _names(cells))
    ]
    if not candidates:
        raise ValueError(f"has no header with a column named {next(iter(keys))!r}")
    # A title may be such a word too, but it has no other columns.
    return max(candidates, key=lambda found: sum(map(bool, found[2])))


def _rows(text: str, separator: str, *, strict: bool = True) -> Iterator[_Row]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            # An open quote swallows the rows after it.
            if (
                strict
                and line < reader.line_num
                and row[-1].endswith("\n")
                and lines.tell() == len(text)
            ):
                raise ValueError(f"line {line}: a quote is left open")
            cells = [cell.strip().lstrip("\N{BOM}") for cell in row]
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        if strict:
            raise


def _names(cells: list[str]) -> list[str]:
    names = [column_name(cell) for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names
