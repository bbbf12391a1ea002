"""The report as CSV, safe to open in a spreadsheet."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from functools import lru_cache
from itertools import product
from typing import get_args

from voxgauge.errors import SettingsError
from voxgauge.measures import MEASURES, Task
from voxgauge.messages import Basis
from voxgauge.report.selection import check_selection
from voxgauge.results import Reason, Share, SpeechKind
from voxgauge.store.origin import NotCounted
from voxgauge.system.text import spreadsheet_text
from voxgauge.trends import History, Period, Sitting
from voxgauge.trends.sittings import HEARING_FIELDS

_Row = dict[str, object]
_KINDS = get_args(SpeechKind)
_SERIES = [f"{basis}_{kind}" for basis, kind in product(get_args(Basis), _KINDS)]
_REASONS = (*get_args(Reason), *get_args(NotCounted), "overlap")
_NONE_LEFT_OUT: _Row = {f"{reason}_s": 0 for reason in _REASONS if reason != "exercise"}
_OF_SHARE = ("score", "speech_s")
_OF_VERDICT = ("baseline", "recent", "low", "high", "direction")
_OF_SITTING = (
    *("label", "duration_s", "counted", "score", "late_change"),
    *("id", "kind", "reason", "not_counted"),
)


def report_csv(
    history: History,
    first: date | None = None,
    last: date | None = None,
    *,
    model: str | None = None,
    by: str = "day",
) -> str:
    """A row for each `session`, or for each task of a `day` or a `week`, oldest first."""
    if by not in ("day", "week", "session"):
        raise SettingsError(f"rows are by day, week or session, not {by!r}")
    about = check_selection(history, first, last, model)
    rows: Iterable[_Row]
    if by == "session":
        rows = map(_sitting_row, reversed(history.sittings(first, last, model=model, limit=None)))
    else:
        review = history.review(first, last, model=model, weeks=0 if by == "day" else None)
        rows = [row for period in review.periods for row in _span_rows(period, by)]
        rows.sort(key=lambda row: str(row["start"]))
    text = io.StringIO()
    writer, columns = csv.writer(text), dict.fromkeys(_columns(by), "")
    writer.writerow(columns)
    shared = {"model": model or next(iter(about.models), ""), "simulated": about.simulated}
    empty = columns | _NONE_LEFT_OUT | _cells(shared | {"name": about.name})
    writer.writerows((empty | _cells(row)).values() for row in rows)
    return text.getvalue()


def _columns(by: str) -> list[str]:
    own: tuple[str, ...] = ("baseline_reset", "sessions", "exercise_s")
    scores = product(_SERIES, _OF_SHARE + _OF_VERDICT if by == "day" else _OF_SHARE)
    if by == "session":
        own, scores = (*_OF_SITTING, *HEARING_FIELDS), product(_KINDS, _OF_SHARE)
    judged = [name for name, measure in MEASURES.items() if measure.verdict and by == "day"]
    return [
        *("start", "name", "task", "model", "model_version", "microphone", *own, "speech_s"),
        *(f"{series}_{field}" for series, field in scores),
        *MEASURES,
        *(f"{name}_{field}" for name, field in product(judged, ("baseline", "direction"))),
        *_NONE_LEFT_OUT,
        "simulated",
    ]


def _span_rows(period: Period, by: str) -> Iterator[_Row]:
    verdicts = _verdicts(period) if by == "day" else {}
    reset = period.reset_at and period.reset_at.isoformat(timespec="seconds")
    for span in period.days if by == "day" else period.weeks:
        yield {
            "start": span.start,
            "task": span.task,
            "model_version": period.model_version,
            "microphone": period.microphone,
            "baseline_reset": reset,
            "sessions": span.sessions,
            "exercise_s": span.exercise_s,
            "speech_s": span.speech_s,
            **_details(span.scores, span.measures, span.left_out_s),
            **verdicts.get((span.start, span.task), {}),
        }


def _verdicts(period: Period) -> dict[tuple[date, Task], _Row]:
    days: defaultdict[tuple[date, Task], _Row] = defaultdict(dict)
    # A measure has one pair of columns, which practice fills before everyday speech does.
    for series in (*period.series, *reversed(period.measures)):
        prefix = series.measure or series.name.replace("/", "_")
        baseline, recent, low, high, direction = (f"{prefix}_{field}" for field in _OF_VERDICT)
        for point in series.points:
            if series.baseline and point.interval:
                row = days[point.day, series.task]
                row[baseline], row[direction] = series.baseline.score, point.direction
                if not series.measure:
                    row[recent], (row[low], row[high]) = point.recent, point.interval
    return days


def _sitting_row(sitting: Sitting) -> _Row:
    names = ("task", "model_version", "microphone", "speech_s", *_OF_SITTING)
    start = sitting.start.isoformat(timespec="seconds") if sitting.timed else sitting.start.date()
    scores = {str(kind): share for kind, share in sitting.kinds.items()}
    return {
        "start": start,
        **{name: getattr(sitting, name) for name in names},
        **sitting.hearing,
        **_details(scores, sitting.measures, sitting.unscored_s),
    }


def _details(
    scores: Mapping[str, Share],
    measures: Mapping[str, float | None],
    left_out_s: Mapping[str, float],
) -> _Row:
    row: _Row = {name: value for name, value in measures.items() if value is not None}
    for reason, seconds in left_out_s.items():
        if f"{reason}_s" in _NONE_LEFT_OUT:
            row[f"{reason}_s"] = seconds
    for name, share in scores.items():
        prefix = name.replace("/", "_")
        row[f"{prefix}_score"], row[f"{prefix}_speech_s"] = share.score, share.speech_s
    return row


def _cells(row: Mapping[str, object]) -> _Row:
    cells = dict(row)
    for name, value in row.items():
        if isinstance(value, float):
            cells[name] = round(value, 3 if -1 < value < 1 else 2)
        elif isinstance(value, str):
            cells[name] = _text(value)
    return cells


# The same few names and directions come in thousands of rows.
_text = lru_cache(maxsize=256)(spreadsheet_text)
