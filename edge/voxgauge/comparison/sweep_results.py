"""The table of a sweep's trials. It grows by a row at a time, so an interrupted run can go on."""

import csv
from collections.abc import Mapping
from pathlib import Path

from voxgauge.batch.cells import spreadsheet_cell
from voxgauge.batch.csv_reader import read_table
from voxgauge.comparison.analysis import name_key
from voxgauge.comparison.sweep import Stimulus
from voxgauge.errors import SettingsError

_OF_SUMMARY = (
    *("score", "left", "right", "mbstoi", "hasqi", "reason", "dead_ear", "delay_ms", "drift_ppm"),
    *("level_dbfs", "method", "model", "hearing_loss", "full_scale_db_spl", "session"),
)
_KEY = ("setting", "sentence", "masker", "snr", "method", "hearing_loss")
_COLUMNS = (*_KEY[:4], *_OF_SUMMARY)
_HEADER = ",".join(_COLUMNS)


class SweepResults:
    def __init__(self, path: Path) -> None:
        self.path, self._scored = path, set[tuple[str, ...]]()
        if not path.exists():
            return
        text = path.read_bytes()
        if text.splitlines()[:1] != [_HEADER.encode()] or not text.endswith(b"\n"):
            raise SettingsError(
                f"{path} was not written by a sweep, or was saved again: move it away, and give"
                " both files to compare"
            )
        rows = (row for _, row in read_table(path, ["score"]) if row["score"])
        self._scored = {tuple(name_key(row[name]) for name in _KEY) for row in rows}

    def has_score(self, setting: str, stimulus: Stimulus, method: str, hearing_loss: str) -> bool:
        cells = (*_cells(setting, stimulus), method, hearing_loss)
        return tuple(name_key(str(spreadsheet_cell(cell))) for cell in cells) in self._scored

    def add(self, setting: str, stimulus: Stimulus, summary: Mapping[str, object]) -> None:
        cells = [*_cells(setting, stimulus), *map(summary.get, _OF_SUMMARY)]
        with self.path.open("a", encoding="utf-8", newline="") as file:
            if not file.tell():
                file.write(f"{_HEADER}\n")
            csv.writer(file, lineterminator="\n").writerow(map(spreadsheet_cell, cells))


def _cells(setting: str, stimulus: Stimulus) -> tuple[str, ...]:
    return setting, stimulus.sentence.name, stimulus.masker, f"{stimulus.snr:g}"
