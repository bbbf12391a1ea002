"""Whether speech has changed over weeks, and the history behind the answer."""

from voxgauge.trends.history import History
from voxgauge.trends.records import About, Baseline, Fatigue, Period, Point, Series, Sitting, Span
from voxgauge.trends.simulated import fill_simulated
from voxgauge.trends.sittings import fatigue

__all__ = [
    "About",
    "Baseline",
    "Fatigue",
    "History",
    "Period",
    "Point",
    "Series",
    "Sitting",
    "Span",
    "fatigue",
    "fill_simulated",
]
