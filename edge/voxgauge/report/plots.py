"""The page's plots, as SVG with no script. No user's text goes into them."""

import math
from collections.abc import Sequence
from datetime import date
from itertools import groupby
from typing import Any

import pygal
from markupsafe import Markup
from pygal.style import Style

from voxgauge.report import wording
from voxgauge.results import SpeechKind
from voxgauge.trends import Point, Series, Sitting, Span

_XY = list[tuple[float, float]]
_INK, _BLUE, _GREY, _PALE_BLUE, _PALE_GREY = "#1d2733", "#145da0", "#5d6875", "#c5dcf2", "#dfe2e6"
# A narrower scale would make a steady speaker look erratic.
_LEAST_SCORE_RANGE = 30
_MOST_MARKS = 200


class _Plot:
    def __init__(self, width: int, height: int) -> None:
        self._size = {"width": width, "height": height}
        self._layers: list[tuple[_XY, str, dict[str, Any]]] = []

    def band(self, low: _XY, high: _XY, colour: str) -> None:
        look = {"fill": True, "show_dots": False}
        self._layers.append(([*low, *high[::-1], low[0]], colour, look))

    def line(self, points: _XY, colour: str, *, dashed: bool = False) -> None:
        stroke = {"width": 2, "dasharray": "6, 4" if dashed else None}
        self._layers.append((points, colour, {"show_dots": False, "stroke_style": stroke}))

    def dots(self, points: _XY, colour: str, size: float = 2.2) -> None:
        self._layers.append((points, colour, {"stroke": False, "dots_size": size}))

    def svg(self, x_labels: dict[float, str], y_labels: Sequence[float]) -> Markup:
        style = Style(
            background="transparent",
            plot_background="transparent",
            foreground=_GREY,
            foreground_strong=_GREY,
            foreground_subtle=_PALE_GREY,
            guide_stroke_color=_PALE_GREY,
            major_guide_stroke_color=_PALE_GREY,
            colors=[colour for _, colour, _ in self._layers],
            opacity=0.8,
            opacity_hover=0.8,
            font_family="sans-serif",
            label_font_size=11,
            major_label_font_size=11,
        )
        chart = pygal.XY(
            **self._size,
            style=style,
            js=[],
            disable_xml_declaration=True,
            show_legend=False,
            margin=8,
            margin_right=36,
            truncate_label=-1,
            xrange=(min(x_labels), max(x_labels)),
            range=(y_labels[0], y_labels[-1]),
            x_labels=[{"value": x, "label": label} for x, label in x_labels.items()],
            y_labels=[{"value": y, "label": f"{y:g}"} for y in y_labels],
        )
        for points, _, options in self._layers:
            chart.add("", points, **options)
        tree = chart.render_tree()
        # pygal always embeds its settings as a script, for tooltips that paper has no use for.
        for parent in tree.findall(".//script/.."):
            for script in parent.findall("script"):
                parent.remove(script)
        return Markup(pygal.etree.etree.tostring(tree, encoding="unicode"))


def series_plot(series: Series, first: date, last: date) -> Markup:
    """Days as dots, over the recent mean and the baseline with their intervals."""
    plot, x_labels = _Plot(700, 180), _date_labels(first, last, 6)
    points = _thinned(series.points)
    values = [point.score for point in points]
    if baseline := series.baseline:
        ends = max(baseline.first_day, first).toordinal(), last.toordinal()
        low, high = ([(float(x), y) for x in ends] for y in baseline.interval)
        plot.band(low, high, _PALE_GREY)
        values += baseline.interval
    runs = _unbroken_verdicts(series.points, {point.day for point in points})
    for run in runs:
        plot.band(
            [(x, low) for x, low, _, _ in run], [(x, high) for x, _, _, high in run], _PALE_BLUE
        )
        values += [value for _, low, _, high in run for value in (low, high)]
    if baseline:
        plot.line([(x, baseline.score) for x in ends], _INK, dashed=True)
    for run in runs:
        plot.line([(x, recent) for x, _, recent, _ in run], _BLUE)
    plot.dots([(point.day.toordinal(), point.score) for point in points], _GREY)
    return plot.svg(x_labels, _score_labels(values))


def measure_plot(spans: Sequence[Span], name: str, first: date, last: date) -> Markup | None:
    points: _XY = [
        (max(span.start, first).toordinal(), value)
        for span in spans
        if (value := span.measures[name]) is not None
    ]
    if not points:
        return None
    plot = _Plot(250, 110)
    plot.dots(points[:: -math.ceil(2 * len(points) / _MOST_MARKS)], _BLUE, 1.8)
    values = [y for _, y in points]
    least_range = 0.3 * max(map(abs, values))
    return plot.svg(_date_labels(first, last, 2), _round_labels(values, least_range, 3))


def course_plot(sitting: Sitting) -> Markup:
    """The score through one session, with a line for each kind of speech."""
    plot, values = _Plot(250, 110), []
    looks: dict[SpeechKind, tuple[str, bool]] = {
        "connected": (_BLUE, False),
        "words": (_GREY, True),
    }
    for kind, (colour, dashed) in looks.items():
        points = [
            ((each.start_s + each.end_s) / 2, each.kinds[kind].score)
            for each in sitting.course
            if kind in each.kinds
        ][:: math.ceil(2 * len(sitting.course) / _MOST_MARKS)]
        if points:
            plot.line(points, colour, dashed=dashed)
            plot.dots(points, colour, 1.8)
            values += [y for _, y in points]
    x_labels = {0: "0", sitting.duration_s: wording.duration(sitting.duration_s)}
    return plot.svg(x_labels, _score_labels(values, 3))


def _thinned(points: list[Point]) -> list[Point]:
    """Years of days cannot be told apart on paper. The latest is always kept."""
    return points[:: -math.ceil(len(points) / _MOST_MARKS)][::-1]


def _unbroken_verdicts(
    points: list[Point], shown: set[date]
) -> list[list[tuple[float, float, float, float]]]:
    """No line is drawn across a long break, since verdicts start afresh after one."""
    runs = [
        [
            (float(point.day.toordinal()), point.interval[0], point.recent, point.interval[1])
            for point in run
            if point.interval and point.recent is not None and point.day in shown
        ]
        for _, run in groupby(points, lambda point: point.interval is None)
    ]
    return [run for run in runs if run]


def _date_labels(first: date, last: date, most: int) -> dict[float, str]:
    start, length = first.toordinal(), max((last - first).days, 1)
    days = {start + round(length * index / (most - 1)) for index in range(most)}
    pattern = "%b %Y" if length > 300 else "%d %b"
    return {day: date.fromordinal(day).strftime(pattern).lstrip("0") for day in sorted(days)}


def _score_labels(values: Sequence[float], steps: int = 6) -> list[float]:
    return sorted({min(max(y, 0), 100) for y in _round_labels(values, _LEAST_SCORE_RANGE, steps)})


def _round_labels(values: Sequence[float], least_range: float, steps: int) -> list[float]:
    middle, reach = (max(values) + min(values)) / 2, max(max(values) - min(values), least_range) / 2
    reach = reach or 0.1
    unit = 10 ** math.floor(math.log10(2 * reach / steps))
    step = next(size * unit for size in (1, 2, 5, 10) if size * unit >= 2 * reach / steps)
    ends = math.floor((middle - reach) / step), math.ceil((middle + reach) / step)
    return [round(index * step, 6) for index in range(ends[0], ends[1] + 1)]
