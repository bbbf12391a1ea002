"""A batch manifest: a table with a row for each file to score."""

import difflib
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from voxgauge.batch.csv_reader import read_table
from voxgauge.batch.pool import Job
from voxgauge.errors import SettingsError
from voxgauge.hearing import HearingLoss, check_full_scale
from voxgauge.hearing.channels import parse_ears
from voxgauge.tasks import check_task

_FILE_COLUMNS = ("file", "path", "filename", "file_name", "filepath", "file_path")
_OPTIONS = (
    *("hearing_loss", "hearing_loss_left", "hearing_loss_right", "full_scale_db_spl", "ears"),
    *("reference", "task", "prompt", "recorded_at"),
)
# By the name without its underscores.
_SPELLINGS = {name.replace("_", ""): name for name in _OPTIONS} | {
    "audiogram": "hearing_loss",
    "hearinglossdbhl": "hearing_loss",
    "lefthearingloss": "hearing_loss_left",
    "righthearingloss": "hearing_loss_right",
    **dict.fromkeys(["audiogramleft", "leftaudiogram"], "hearing_loss_left"),
    **dict.fromkeys(["audiogramright", "rightaudiogram"], "hearing_loss_right"),
    "fullscale": "full_scale_db_spl",
    **dict.fromkeys(["referencefile", "referencepath", "cleanreference"], "reference"),
}
_FOOTER = re.compile(
    r"(?i)((grand |sub-? ?)?totals?|sum|count|mean|average)(:|:? \(?\d+( files| rows)?\)?)?"
)
_parse_loss = lru_cache(1024)(HearingLoss.parse)
_check_task = lru_cache(4096)(check_task)


def read_manifest(path: Path, usual: Job) -> list[Job]:
    """An empty cell leaves what `usual` has. Any fault is raised before a file is scored."""
    jobs: list[Job] = []
    for line, row in read_table(path, _FILE_COLUMNS):
        cells = {_SPELLINGS.get(name.replace("_", ""), name): cell for name, cell in row.items()}
        if _is_footer(path.parent, cells):
            continue
        try:
            if len(cells) < len(row):
                raise SettingsError("two columns give the same setting")
            if not jobs:
                _refuse_misspelt(cells)
            jobs.append(_job(path.parent, cells, replace(usual, line=line)))
        except SettingsError as error:
            raise SettingsError(f"{path}, line {line}: {error}") from error
    if not jobs:
        raise SettingsError(f"{path}: has no rows under its header")
    return jobs


def _is_footer(folder: Path, cells: Mapping[str, str]) -> bool:
    """A spreadsheet's row of sums, whose label may stand in any column."""
    file = next(cells[name] for name in _FILE_COLUMNS if name in cells)
    label = file or next(filter(None, cells.values()), "")
    return bool(_FOOTER.fullmatch(label)) and not (file and (folder / file).exists())


def _refuse_misspelt(cells: Mapping[str, str]) -> None:
    """Taken for a note, such a column would leave every file scored in the wrong way."""
    notes = [name for name in cells if name not in _OPTIONS]
    for option in ("hearing_loss", "full_scale_db_spl", "reference"):
        # These are likely notes, as in `preference` or `reference_level`.
        loose = option != "reference"
        alike = [name for name in notes if option in name and loose]
        others = [name for name in notes if option not in name or name == f"{option}s"]
        alike += difflib.get_close_matches(option, others, 1, 0.8)
        if alike and option not in cells:
            raise SettingsError(f"unknown column {alike[0]!r}; did you mean {option!r}?")


def _job(folder: Path, cells: dict[str, str], usual: Job) -> Job:
    file = cells.pop(next(name for name in _FILE_COLUMNS if name in cells))
    both, left, right, full_scale, ears, reference, task, prompt, recorded_at = (
        cells.pop(name, "") for name in _OPTIONS
    )
    if not file:
        raise SettingsError("has no file name")
    if (left or right) and (both or not (left and right)):
        raise SettingsError("give hearing_loss, or both hearing_loss_left and hearing_loss_right")
    loss = f"left={left} right={right}" if left else both
    task = task or usual.task or ""
    # The flag's prompt is not for a row that names another task.
    text = prompt or (usual.prompt if task.lower() in (usual.task or "", "reading") else None)
    if prompt and task.lower() in ("", "speech"):  # Corpora list what was said, read or not.
        cells["prompt"], text = prompt, None
    checked = _check_task(task or "speech", text)
    return replace(
        usual,
        file=_path(folder, file),
        reference=_path(folder, reference) if reference else usual.reference,
        # A column of this name may as well hold the target sentence, so it stays a note too.
        target="louder" if cells.get("target", "").lower() == "louder" else usual.target,
        task=checked if task else None,
        prompt=text,
        recorded_at=recorded_at or usual.recorded_at,
        hearing_loss=_parse_loss(loss) if loss else usual.hearing_loss,
        full_scale_db_spl=_level(full_scale) if full_scale else usual.full_scale_db_spl,
        ears=parse_ears(ears) if ears else usual.ears,
        notes=cells,
    )


def _path(folder: Path, name: str) -> Path:
    if not name.replace("\N{NO-BREAK SPACE}", " ").isprintable():
        raise SettingsError("a file's name holds control codes or line ends")
    return folder / name.replace("\\", "/")


def _level(text: str) -> float:
    number = unicodedata.normalize("NFKC", text).lower()
    number = number.removesuffix("spl").strip().removesuffix("db").replace(",", ".")
    try:
        level = float(number)
    except ValueError as error:
        raise SettingsError(f"full_scale_db_spl {text[:40]!r} is not a number") from error
    check_full_scale(level)
    return level
