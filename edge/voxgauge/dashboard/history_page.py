"""The history view, as HTML."""

from datetime import timedelta

from voxgauge.messages import Trend
from voxgauge.report.page import main_first, template
from voxgauge.trends import History, fatigue

_SITTINGS = 30
_MOST_PERIODS = 12

_template = template("voxgauge.dashboard", "templates", "history.html.jinja")


def stored_history(history: History, days: int | None) -> str:
    """The last `days`, or everything."""
    today = history.today()
    first = today - timedelta(days - 1) if days else None
    periods = main_first(history.periods(first))
    # The verdict is today's, whichever days are plotted.
    key = (periods[0].model, periods[0].model_version, periods[0].microphone) if periods else ()
    sittings = history.sittings(first, limit=_SITTINGS)
    return _template.render(
        about=history.about(),
        trend=history.trend(*key),
        today=today,
        periods=periods[:_MOST_PERIODS],
        more_periods=len(periods[_MOST_PERIODS:]),
        sittings=sittings,
        fatigue=fatigue(sittings),
    )


def published_history(trend: Trend | None) -> str:
    """For a device whose store is elsewhere."""
    return _template.render(about=None, trend=trend)
