"""Whether speech has changed over weeks, and the history behind the answer."""

from voxgauge.trends.history import History
from voxgauge.trends.records import (
    About,
    Baseline,
    Fatigue,
    Period,
    Point,
    Review,
    Series,
    Sitting,
    Span,
    Standing,
)
from voxgauge.trends.simulated import fill_simulated
from voxgauge.trends.sittings import fatigue

__all__ = [
    "About",
    "Baseline",
    "Fatigue",
    "History",
    "Period",
    "Point",
    "Review",
    "Series",
    "Sitting",
    "Span",
    "Standing",
    "fatigue",
    "fill_simulated",
]
