"""The latest weeks side by side. A measure is a row, so that any number of them fits the paper."""

from datetime import date

from msgspec import Struct

from voxgauge.measures import MEASURES
from voxgauge.report import wording
from voxgauge.trends import Period, Series, Span

WEEKS = 8


class WeekTable(Struct, frozen=True):
    mondays: list[date]
    rows: list[tuple[str, str, list[str]]]  # A title, a unit, and a cell for each week.


def week_table(period: Period) -> WeekTable:
    mondays = sorted({week.start for week in period.weeks})[-WEEKS:]
    spans = {(week.start, week.task): week for week in period.weeks}
    seconds = dict.fromkeys(mondays, 0.0)
    for week in period.weeks:
        if week.start in seconds:
            seconds[week.start] += week.practised_s
    rows = [("Speech and exercises", "", [wording.duration(each) for each in seconds.values()])]
    # A week's measures are of practice and everyday speech together, so each has one row.
    measures = {(each.task, each.measure): each for each in period.measures}
    for series in (*period.series, *measures.values()):
        measure = MEASURES[series.measure] if series.measure else None
        values = [_value(spans.get((monday, series.task)), series) for monday in mondays]
        if any(value is not None for value in values):
            cells = [wording.number(value, measure.decimals if measure else 0) for value in values]
            title = wording.title(series)
            if measure and series.task == "speech":
                title = f"{measure.label} in free speech"
            rows.append((title, measure.unit if measure else "clarity", cells))
    return WeekTable(mondays, rows)


def _value(week: Span | None, series: Series) -> float | None:
    if week is None:
        return None
    if series.measure:
        return week.measures[series.measure]
    return week.scores[series.name].score if series.name in week.scores else None
