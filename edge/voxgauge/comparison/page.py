"""Comparisons as one HTML page, with no scripts and nothing to fetch."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from voxgauge import __version__
from voxgauge.comparison import table
from voxgauge.comparison.analysis import Comparison

# Okabe and Ito's colours, which the colour-blind can tell apart.
_COLOURS = ("#555555", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_DASHES = ("", "7 4", "2 3")


@dataclass(frozen=True)
class Axis:
    """Places values as percentages, so that a plot fits any width and its text keeps its size."""

    ticks: list[float]

    @classmethod
    def over(cls, values: Iterable[float | None]) -> "Axis":
        known = [value for value in values if value is not None]
        low, high = min(known), max(known)
        if high - low < 1e-3:
            low, high = low - 0.5, high + 0.5
        decade = 10.0 ** np.floor(np.log10((high - low) / 6))
        step = next(size * decade for size in (1, 2, 5, 10) if size * decade * 6 >= high - low)
        steps = np.arange(np.floor(low / step + 1e-9), np.ceil(high / step - 1e-9) + 1)
        return cls(((steps * step).round(6) + 0.0).tolist())

    def at(self, value: float) -> float:
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)


def render_page(
    comparisons: Mapping[str, Comparison], *, measure: str = "score", remarks: Sequence[str] = ()
) -> str:
    """Each comparison comes under its heading, which may be empty."""
    page = template(Path(__file__).with_name("page.html.jinja"))
    return page.render(comparisons=comparisons, measure=measure, remarks=remarks)


def template(path: Path) -> Template:
    """One that may import the plots from `plots.html.jinja`."""
    environment = Environment(
        loader=FileSystemLoader([path.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        version=__version__,
        table=table,
        Axis=Axis,
        lines=_lines,
        colour=lambda index: _COLOURS[index % len(_COLOURS)],
        dashes=lambda index: _DASHES[index // len(_COLOURS) % len(_DASHES)],
    )
    return environment.get_template(path.name)


def _lines(comparison: Comparison, across: Axis) -> list[str]:
    """Each setting's curve over its own SNRs, as the points of a line in a square of 100."""
    lines = []
    for setting in comparison.settings:
        points = []
        if setting.curve:
            snrs = np.linspace(setting.points[0].snr, setting.points[-1].snr, 80)
            heights = 100 * (1 - setting.curve.at(snrs).clip(0, 1))
            points = [f"{across.at(x)},{y:.2f}" for x, y in zip(snrs, heights, strict=True)]
        lines.append(" ".join(points))
    return lines
