"""A CSV file with a row for each clip: `path`, `speaker`, and any other columns."""

import re
from collections.abc import Iterator
from pathlib import Path

import clevercsv

from voxgauge_train.corpora.clip import Clip
from voxgauge_train.errors import CorpusError

MANIFEST_FILE = "manifest.csv"
_REQUIRED = ("path", "speaker")
_DIALECT_SAMPLE_CHARACTERS = 20_000


def read(path: Path) -> Iterator[Clip]:
    """`path` is the file, or a folder with a `manifest.csv`. Clips are relative to its folder."""
    if path.is_dir():
        path = path / MANIFEST_FILE
    if path.suffix.lower() not in (".csv", ".tsv", ".txt") or not path.is_file():
        return
    rows = [(number, row) for number, row in enumerate(_table(path), start=1) if any(row)]
    # Spreadsheets often have a title above the header.
    start = next((i for i, (_, row) in enumerate(rows) if "path" in _names(row)), 0)
    columns = _names(rows[start][1]) if rows else []
    if missing := [name for name in _REQUIRED if name not in columns]:
        raise CorpusError(f"{path}: has no column {missing[0]!r}, only {columns}")
    if repeated := [name for name in columns if name and columns.count(name) > 1]:
        raise CorpusError(f"{path}: has two columns named {repeated[0]!r}")
    for number, row in rows[start + 1 :]:
        if _names(row) == columns:  # Manifests joined end to end repeat their header.
            continue
        if any(row[len(columns) :]):
            raise CorpusError(f"{path}: row {number} has more cells than the header")
        cells = {name: cell for name, cell in zip(columns, row, strict=False) if name and cell}
        if missing := [name for name in _REQUIRED if name not in cells]:
            raise CorpusError(f"{path}: row {number} has no {missing[0]}")
        yield _clip(path.parent, cells)


def _table(path: Path) -> list[list[str]]:
    try:
        rows = clevercsv.read_table(str(path), num_chars=_DIALECT_SAMPLE_CHARACTERS)
    except (OSError, ValueError, clevercsv.Error, clevercsv.exceptions.NoDetectionResult) as error:
        raise CorpusError(f"{path}: cannot be read as CSV ({error!r})") from error
    return [[cell.strip() for cell in row] for row in rows]


def _names(row: list[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", cell.lower()) for cell in row]


def _clip(folder: Path, cells: dict[str, str]) -> Clip:
    path = folder / Path(cells.pop("path").replace("\\", "/")).expanduser()
    speaker, session = cells.pop("speaker"), cells.pop("session", None)
    microphone = cells.pop("microphone", None)
    label = cells.pop("severity", None) or cells.pop("label", None)
    take = f"{speaker}/{session}/{path.stem}" if microphone else str(path)
    return Clip(
        path=path,
        speaker=speaker,
        label=label and label.lower(),
        sex=cells.pop("sex", "")[:1].upper() or None,
        session=session,
        microphone=microphone,
        prompt_kind=cells.pop("prompt_kind", "").lower() or None,
        prompt=cells.pop("prompt", None),
        take=cells.pop("take", take),
        extra=cells,
    )
