"""The rows that `voxgauge score` prints: as a table, JSON or CSV."""

import csv
import json
import sys
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from voxgauge.batch.cells import spreadsheet_cell
from voxgauge.cli.output import print_table
from voxgauge.measures import VoiceMeasures, measures_of

if TYPE_CHECKING:
    from voxgauge.batch.pool import Job
    from voxgauge.scoring.files import FileScore

Row = dict[str, Any]

_COLUMNS = (
    *("file", "model", "score", "severity", "reason", "speech_s"),
    *VoiceMeasures.__struct_fields__,
)
_OF_EARS = ("left", "right", "hearing_loss", "full_scale_db_spl")
_OF_RIGS = ("method", "dead_ear", "target")
_OF_REFERENCES = ("mbstoi", "hasqi", "gain_db", "delay_ms", "drift_ppm", "reference")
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
    "sounds_recognised": "recognised",
    "words_per_minute": "words/min",
    "repetitions_per_s": "reps/s",
}
_FORMS = {"pause_share": ".0%", "repetitions": ".0f", "repetition_cv": ".2f"}
_FORMS |= {"mbstoi": ".3f", "hasqi": ".3f", "drift_ppm": ".0f"}


class Layout:
    """`kinds` are those of the models. A manifest's own columns come last."""

    def __init__(self, kinds: Collection[str], jobs: Sequence["Job"]) -> None:
        from voxgauge.scoring.files import FileScore

        self._kinds, taken = kinds, FileScore.__struct_fields__
        self._tasks = {job.task or "speech" for job in jobs}
        self._measures = [name for task in sorted(self._tasks) for name in measures_of(task)]
        notes = (name for job in jobs for name in _noted(job))
        rig = [*_OF_EARS, *_OF_RIGS] if "hearing" in kinds else []
        rig += _OF_REFERENCES if any(job.reference for job in jobs) else ()
        self._unused = {*_OF_EARS, *_OF_RIGS, *_OF_REFERENCES} - set(rig)
        of_tasks = ["task", *self._measures] if self._tasks != {"speech"} else []
        self._notes = {name: f"manifest_{name}" if name in taken else name for name in notes}
        self._columns = list(dict.fromkeys([*_COLUMNS, *of_tasks, *rig, *self._notes.values()]))

    def row(self, verdict: "FileScore", job: "Job") -> Row:
        from msgspec import to_builtins

        from voxgauge.messages import rounded

        fields = rounded(to_builtins(verdict))
        fields = {name: value for name, value in fields.items() if name not in self._unused}
        noted = {self._notes[name]: cell for name, cell in _noted(job).items()}
        return dict.fromkeys(self._columns) | fields | noted

    def print_json(self, rows: Iterable[Row]) -> None:
        for row in rows:
            print(json.dumps(row), flush=True)

    def print_csv(self, rows: Iterable[Row]) -> None:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(self._columns)
        for row in rows:
            writer.writerow(spreadsheet_cell(row[column]) for column in self._columns)

    def print_table(self, rows: Iterable[Row]) -> None:
        rows = list(rows)
        # Less what no task of these measures, and what is seldom of interest.
        hidden = {*VoiceMeasures.__struct_fields__, "reference", "prompt"} - set(self._measures)
        hidden |= {name for name in _OF_RIGS if all(row.get(name) is None for row in rows)}
        columns = [name for name in self._columns if name not in hidden]
        if "speech" not in self._kinds:
            first = [name for name in (*_OF_EARS[:2], *_OF_REFERENCES[:2]) if name in columns]
            columns = [*_COLUMNS[:3], *first, *columns[3:]]
            columns = [name for name in dict.fromkeys(columns) if name not in _OF_SPEAKERS]
        if cells := [[_for_terminal(row[column], column) for column in columns] for row in rows]:
            print_table([_SHORT_NAMES.get(column, column) for column in columns], cells)


def _noted(job: "Job") -> dict[str, str]:
    given = {"prompt": job.prompt, "recorded_at": job.recorded_at}
    return {name: text for name, text in given.items() if text} | job.notes


def _for_terminal(value: Any, column: str) -> str:
    form = _FORMS.get(column, ".1f")
    return "-" if value is None else value if isinstance(value, str) else f"{value:{form}}"
