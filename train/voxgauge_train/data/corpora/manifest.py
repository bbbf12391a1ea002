"""A CSV file with a row for each clip: `path`, `speaker`, and any other columns."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path

from voxgauge.batch.csv_reader import read_table
from voxgauge.errors import SettingsError
from voxgauge_train.data.corpora.clip import Clip
from voxgauge_train.errors import CorpusError

MANIFEST_FILE = "manifest.csv"
_REQUIRED = ("path", "speaker")
_SEXES = dict.fromkeys(("f", "female", "w", "woman"), "F") | dict.fromkeys(
    ("m", "male", "man"), "M"
)


def read(path: Path) -> Iterator[Clip]:
    """`path` is the file, or a folder with a `manifest.csv`. Clips are relative to its folder."""
    if path.is_dir():
        path = path / MANIFEST_FILE
    if path.suffix.lower() not in (".csv", ".tsv", ".txt") or not path.is_file():
        return
    spellings: dict[str, str] = {}
    listed: dict[Path, tuple[int, Clip]] = {}
    for line, cells in _rows(path):
        # Two spellings of one person would let them into both sides of a split.
        speaker = cells["speaker"]
        cells["speaker"] = spellings.setdefault(_keyword(speaker), speaker)
        clip = _clip(path.parent, cells)
        first_line, first = listed.setdefault(clip.path, (line, clip))
        if first_line == line:
            yield clip
        elif first != clip:
            raise CorpusError(f"{path}: lines {first_line} and {line} differ on {clip.path.name}")


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line, and its cells that are not empty."""
    try:
        for line, cells in read_table(path, _REQUIRED):
            for name in _REQUIRED:
                if name not in cells:
                    raise CorpusError(f"{path}: has no column {name!r}, only {list(cells)}")
                if not cells[name]:
                    raise CorpusError(f"{path}: line {line} has no {name}")
            yield line, {name: cell for name, cell in cells.items() if cell}
    except SettingsError as error:
        raise CorpusError(str(error)) from error


def _keyword(cell: str) -> str:
    """Without the case, spacing, full-width letters or full stop that it was typed with."""
    return " ".join(unicodedata.normalize("NFKC", cell).lower().split()).rstrip(".")


def _clip(folder: Path, cells: dict[str, str]) -> Clip:
    path = folder / Path(cells.pop("path").replace("\\", "/")).expanduser()
    speaker, session = cells.pop("speaker"), cells.pop("session", None)
    microphone = cells.pop("microphone", None)
    label = cells.pop("severity", None) or cells.pop("label", None)
    take = f"{speaker}/{session}/{path.stem}" if microphone else str(path)
    return Clip(
        path=path,
        speaker=speaker,
        label=label and _keyword(label),
        sex=_SEXES.get(_keyword(cells.pop("sex", ""))),
        session=session,
        microphone=microphone,
        prompt_kind=_keyword(cells.pop("prompt_kind", "")) or None,
        prompt=cells.pop("prompt", None),
        take=cells.pop("take", take),
        extra=cells,
    )
