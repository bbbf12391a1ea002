"""The rows that `voxgauge score` prints: as a table, JSON or CSV."""

import csv
import json
import re
import sys
from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from voxgauge.cli.output import print_table
from voxgauge.results import VoiceMeasures
from voxgauge.system.text import spreadsheet_text

if TYPE_CHECKING:
    from voxgauge.scoring.files import FileScore

Row = dict[str, Any]

_COLUMNS = (
    *("file", "model", "score", "severity", "reason", "speech_s"),
    *VoiceMeasures.__struct_fields__,
)
_OF_EARS = ("left", "right", "hearing_loss", "full_scale_db_spl")
_OF_SPEAKERS = ("severity", *VoiceMeasures.__struct_fields__[2:])
# The table has to fit a terminal.
_SHORT_NAMES = {
    "level_dbfs": "dBFS",
    "level_db_spl": "dB_SPL",
    "pitch_range_semitones": "range_st",
    "syllables_per_s": "syll/s",
    "pause_share": "pauses",
    "longest_vowel_s": "vowel_s",
    "full_scale_db_spl": "full_scale",
}


class Layout:
    """`kinds` are those of the models. `notes` are a manifest's own columns, which come last."""

    def __init__(self, kinds: Collection[str], notes: Iterable[str]) -> None:
        from voxgauge.scoring.files import FileScore

        self._kinds, taken = kinds, FileScore.__struct_fields__
        self._notes = {name: f"manifest_{name}" if name in taken else name for name in notes}
        self._columns = [
            *_COLUMNS,
            *(_OF_EARS if "hearing" in kinds else ()),
            *self._notes.values(),
        ]

    def row(self, verdict: "FileScore", notes: Mapping[str, str]) -> Row:
        from msgspec import to_builtins

        from voxgauge.messages import rounded

        fields = rounded(to_builtins(verdict))
        if "hearing" not in self._kinds:
            fields = {name: value for name, value in fields.items() if name not in _OF_EARS}
        noted = {self._notes[name]: cell for name, cell in notes.items()}
        return dict.fromkeys(self._columns) | fields | noted

    def print_json(self, rows: Iterable[Row]) -> None:
        for row in rows:
            print(json.dumps(row), flush=True)

    def print_csv(self, rows: Iterable[Row]) -> None:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(self._columns)
        for row in rows:
            writer.writerow(_for_spreadsheet(row[column]) for column in self._columns)

    def print_table(self, rows: Iterable[Row]) -> None:
        columns = self._columns
        if "speech" not in self._kinds:
            columns = [*_COLUMNS[:3], *_OF_EARS[:2], *columns[3:]]
            columns = [name for name in dict.fromkeys(columns) if name not in _OF_SPEAKERS]
        if cells := [[_for_terminal(row[column], column) for column in columns] for row in rows]:
            print_table([_SHORT_NAMES.get(column, column) for column in columns], cells)


def _for_spreadsheet(cell: object) -> object:
    """A manifest's SNR of -5 is no formula, and must stay a number."""
    if not isinstance(cell, str) or re.fullmatch(r"[+-]?\d+([.,]\d+)?", cell):
        return cell
    return spreadsheet_text(cell)


def _for_terminal(value: Any, column: str) -> str:
    form = ".0%" if column == "pause_share" else ".1f"
    return "-" if value is None else value if isinstance(value, str) else f"{value:{form}}"
