"""The pages' plots, as SVG with no script. No user's text goes into them.

A plot stretches to its page's width while its type and lines keep their size, and it is drawn in
the page's own text colour. So the same plot suits paper, a phone and a dark screen.
"""

import math
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from itertools import groupby
from typing import TypeVar

from markupsafe import Markup

from voxgauge.messages.practice import HomeworkDay
from voxgauge.report import wording
from voxgauge.trends import Series, Sitting

_XY = Sequence[tuple[float, float]]
_Item = TypeVar("_Item")

_INK, _BLUE = "currentColor", "#3b86d1"  # This blue stands out from both white and black.
_LARGE_PX, _SMALL_PX, _ABOVE_PX, _BELOW_PX = 170, 96, 8, 22
_GRID = 1000  # Marks are placed on a grid of this many steps each way.
# A narrower scale would make a steady speaker look erratic.
_LEAST_SCORE_RANGE = 30
_MOST_MARKS = 200


class _Plot:
    def __init__(
        self, x_labels: dict[float, str], y_labels: Sequence[float], large: bool, height_px: int = 0
    ) -> None:
        self._height_px = height_px or (_LARGE_PX if large else _SMALL_PX)
        self._x_labels, self._y_labels, self._large = x_labels, y_labels, large
        self._left, self._width = min(x_labels), max(x_labels) - min(x_labels) or 1
        self._top, self._height = y_labels[-1], y_labels[-1] - y_labels[0] or 1
        self._marks: list[str] = []

    def band(self, low: _XY, high: _XY, colour: str, opacity: float) -> None:
        outline = "L".join(self._places([*low, *high[::-1]]))
        self._marks.append(f'<path d="M{outline}Z" fill="{colour}" opacity="{opacity}"/>')

    def line(self, points: _XY, colour: str, *, dashed: bool = False) -> None:
        dashes = ' stroke-dasharray="5 6"' if dashed else ""
        self._stroke(f"M{'L'.join(self._places(points))}", colour, 1.5 if dashed else 2.2, dashes)

    def dots(self, points: _XY, colour: str) -> None:
        size = (4.5 if self._large else 3.5) + 2 * (len(points) < 20)
        dots = "".join(f"M{place}h.01" for place in self._places(points))
        self._stroke(dots, colour, size, ' opacity=".65"')

    def svg(self) -> Markup:
        height_px = self._height_px
        inner_px, left, right = height_px - _ABOVE_PX - _BELOW_PX, 9 if self._large else 14, 98
        parts = []
        for value in self._y_labels:
            y = _ABOVE_PX + inner_px * (self._top - value) / self._height
            parts.append(
                f'<line x1="{left}%" x2="{right}%" y1="{y:.0f}" y2="{y:.0f}" stroke="{_INK}"'
                f' opacity=".18"/><text x="{left}%" dx="-6" y="{y + 4:.0f}" text-anchor="end">'
                f"{value:g}</text>"
            )
        for value, label in self._x_labels.items():
            along = (value - self._left) / self._width
            anchor = "start" if along == 0 else "end" if along == 1 else "middle"
            parts.append(
                f'<text x="{left + along * (right - left):.1f}%" y="{height_px - 4}"'
                f' text-anchor="{anchor}">{label}</text>'
            )
        return Markup(
            f'<svg width="100%" height="{height_px}" font-size="12" fill="{_INK}"'
            f' overflow="visible" aria-hidden="true">{"".join(parts)}'
            f'<svg x="{left}%" y="{_ABOVE_PX}" width="{right - left}%" height="{inner_px}"'
            f' viewBox="0 0 {_GRID} {_GRID}" preserveAspectRatio="none" overflow="visible"'
            f' stroke-linecap="round" stroke-linejoin="round">{"".join(self._marks)}</svg></svg>'
        )

    def _stroke(self, path: str, colour: str, width: float, more: str) -> None:
        self._marks.append(
            f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}"'
            f' vector-effect="non-scaling-stroke"{more}/>'
        )

    def _places(self, points: _XY) -> Iterable[str]:
        for x, y in points:
            across, down = (x - self._left) / self._width, (self._top - y) / self._height
            yield f"{across * _GRID:.0f} {down * _GRID:.0f}"


def series_plot(series: Series, first: date, last: date) -> Markup:
    """Days as dots, over the recent mean and the baseline with their intervals."""
    large, baseline = series.measure is None, series.baseline
    points = _thinned(series.points, large)
    runs = [
        [(each.day.toordinal(), each.recent, *each.interval) for each in run if each.interval]
        for judged, run in groupby(points, lambda point: point.interval is not None)
        if judged
    ]
    values = [point.score for point in points]
    values += [value for run in runs for _, _, *interval in run for value in interval]
    values += baseline.interval if baseline else ()
    y_labels = _score_labels(values, 5) if large else _measure_labels(values)
    plot = _Plot(_date_labels(first, last, 3 if large else 2), y_labels, large)
    if baseline:
        ends = max(baseline.first_day, first).toordinal(), last.toordinal()
        low, high = ([(x, y) for x in ends] for y in baseline.interval)
        plot.band(low, high, _INK, 0.1)
        plot.line([(x, baseline.score) for x in ends], _INK, dashed=True)
    for run in runs:
        plot.band([(x, y) for x, _, y, _ in run], [(x, y) for x, _, _, y in run], _BLUE, 0.22)
        plot.line([(x, y) for x, y, _, _ in run if y is not None], _BLUE)
    plot.dots([(point.day.toordinal(), point.score) for point in points], _INK)
    return plot.svg()


def measure_plot(values: Sequence[tuple[date, float]], first: date, last: date) -> Markup:
    """A measure that has no verdict."""
    points = [(day.toordinal(), value) for day, value in _thinned(values, large=False)]
    plot = _Plot(_date_labels(first, last, 2), _measure_labels([y for _, y in points]), False)
    plot.dots(points, _INK)
    return plot.svg()


def course_plot(sitting: Sitting) -> Markup:
    """The score through one session, with a line for each kind of speech."""
    course = _thinned(sitting.course, large=False)
    scores = [share.score for each in course for share in each.kinds.values()]
    x_labels = {0: "0", sitting.duration_s: wording.duration(sitting.duration_s)}
    plot = _Plot(x_labels, _score_labels(scores, 2), large=False)
    for kind in sitting.kinds:
        points = [
            ((each.start_s + each.end_s) / 2, each.kinds[kind].score)
            for each in course
            if kind in each.kinds
        ]
        if points:
            plot.line(points, _INK if kind == "words" else _BLUE, dashed=kind == "words")
    return plot.svg()


def homework_plot(days: Sequence[HomeworkDay]) -> Markup:
    # At least a week is shown, so that a few days' bars keep a sensible width.
    labels = _date_labels(days[0].day, max(days[-1].day, days[0].day + timedelta(6)), 2)
    ends = {x + side: labels[x] for x, side in zip(labels, (-0.5, 0.5), strict=True)}
    plot = _Plot(ends, [0, 50, 100], large=True, height_px=_SMALL_PX)
    for each in days:
        sides = [each.day.toordinal() + side for side in (-0.35, 0.35)]
        low, high = ([(x, y) for x in sides] for y in (0, 100 * (each.share_done or 0)))
        plot.band(low, high, _BLUE, 0.9)
    return plot.svg()


def _thinned(items: Sequence[_Item], large: bool) -> Sequence[_Item]:
    """Years of days cannot be told apart on paper. The latest is always kept."""
    return items[:: -math.ceil(len(items) / (_MOST_MARKS if large else _MOST_MARKS / 2))][::-1]


def _date_labels(first: date, last: date, most: int) -> dict[float, str]:
    start, length = first.toordinal(), (last - first).days
    days = {start + round(length * index / (most - 1)) for index in range(most)}
    pattern = "%b %Y" if length > 300 else "%d %b"
    return {day: date.fromordinal(day).strftime(pattern).lstrip("0") for day in sorted(days)}


def _score_labels(values: Sequence[float], steps: int) -> list[float]:
    return sorted({min(max(y, 0), 100) for y in _round_labels(values, _LEAST_SCORE_RANGE, steps)})


def _measure_labels(values: Sequence[float]) -> list[float]:
    return _round_labels(values, 0.15 * max(map(abs, values)), 3)


def _round_labels(values: Sequence[float], least_range: float, steps: int) -> list[float]:
    middle, reach = (max(values) + min(values)) / 2, max(max(values) - min(values), least_range) / 2
    reach = reach or 0.1
    unit = 10 ** math.floor(math.log10(2 * reach / steps))
    step = next(size * unit for size in (1, 2, 5, 10) if size * unit >= 2 * reach / steps)
    ends = math.floor((middle - reach) / step), math.ceil((middle + reach) / step)
    return [round(index * step, 6) for index in range(ends[0], ends[1] + 1)]
