"""The report as CSV, safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterator, Mapping
from datetime import date, datetime
from itertools import product
from typing import get_args

from voxgauge.errors import SettingsError
from voxgauge.measures import MEASURES
from voxgauge.messages import Basis
from voxgauge.report.selection import check_selection
from voxgauge.results import Reason, Share, SpeechKind
from voxgauge.store.origin import NotCounted
from voxgauge.store.totals import series_name
from voxgauge.system.text import spreadsheet_text
from voxgauge.trends import History, Period, Sitting

_Row = dict[str, object]
_KINDS = get_args(SpeechKind)
_SERIES = [series_name(*pair).replace("/", "_") for pair in product(get_args(Basis), _KINDS)]
_LEFT_OUT = (*get_args(Reason), *get_args(NotCounted), "overlap")
_OF_SHARE = ("score", "speech_s")
_OF_VERDICT = ("baseline", "recent", "low", "high", "direction")


def report_csv(
    history: History,
    first: date | None = None,
    last: date | None = None,
    *,
    model: str | None = None,
    by: str = "day",
) -> str:
    """A row for each `day`, `week` or `session`, oldest first."""
    if by not in ("day", "week", "session"):
        raise SettingsError(f"rows are by day, week or session, not {by!r}")
    about = check_selection(history, first, last, model)
    if by == "session":
        sittings = history.sittings(first, last, model=model, limit=None)
        rows = [_sitting_row(each) for each in reversed(sittings)]
    else:
        periods = history.periods(first, last, model=model)
        rows = [row for period in periods for row in _span_rows(period, by)]
        rows.sort(key=lambda row: str(row["start"]))
    text = io.StringIO()
    writer = csv.DictWriter(text, _columns(by))
    writer.writeheader()
    for row in rows:
        row |= {"model": model or about.models[0], "simulated": about.simulated}
        writer.writerow({name: _cell(value) for name, value in row.items()})
    return text.getvalue()


def _columns(by: str) -> list[str]:
    if by == "session":
        own = ["label", "duration_s", "counted", "score", "late_change"]
        scores = product(_KINDS, _OF_SHARE)
    else:
        own = ["baseline_reset", "sessions"]
        scores = product(_SERIES, _OF_SHARE + _OF_VERDICT if by == "day" else _OF_SHARE)
    return [
        *("start", "model", "model_version", "microphone", *own, "speech_s"),
        *(f"{series}_{field}" for series, field in scores),
        *MEASURES,
        *(f"{reason}_s" for reason in _LEFT_OUT),
        "simulated",
    ]


def _span_rows(period: Period, by: str) -> Iterator[_Row]:
    verdicts = _verdicts(period) if by == "day" else {}
    for span in period.days if by == "day" else period.weeks:
        yield {
            "start": span.start,
            "model_version": period.model_version,
            "microphone": period.microphone,
            "baseline_reset": period.reset_at,
            "sessions": span.sessions,
            "speech_s": span.speech_s,
            **_details(span.scores, span.measures, span.left_out_s),
            **verdicts.get(span.start, {}),
        }


def _verdicts(period: Period) -> dict[date, _Row]:
    days: dict[date, _Row] = {}
    for series in period.series:
        names = [f"{series.name.replace('/', '_')}_{field}" for field in _OF_VERDICT]
        for point in series.points:
            if series.baseline and point.interval:
                values = series.baseline.score, point.recent, *point.interval, point.direction
                days.setdefault(point.day, {}).update(zip(names, values, strict=True))
    return days


def _sitting_row(sitting: Sitting) -> _Row:
    names = ("start", "model_version", "microphone", "label", "duration_s", "counted", "score")
    own = {name: getattr(sitting, name) for name in (*names, "late_change", "speech_s")}
    scores = {str(kind): share for kind, share in sitting.kinds.items()}
    return own | _details(scores, sitting.measures, sitting.unscored_s)


def _details(
    scores: Mapping[str, Share],
    measures: Mapping[str, float | None],
    left_out_s: Mapping[str, float],
) -> _Row:
    row: _Row = {**measures, **{f"{reason}_s": left_out_s.get(reason, 0) for reason in _LEFT_OUT}}
    for name, share in scores.items():
        prefix = name.replace("/", "_")
        row[f"{prefix}_score"], row[f"{prefix}_speech_s"] = share.score, share.speech_s
    return row


def _cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, 2)
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    return spreadsheet_text(value) if isinstance(value, str) else value
