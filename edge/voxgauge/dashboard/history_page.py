"""The history view, as HTML."""

from datetime import timedelta

from jinja2 import Environment, PackageLoader, StrictUndefined

from voxgauge.messages import Trend
from voxgauge.report import plots, wording
from voxgauge.report.page import _main_first
from voxgauge.trends import History, fatigue
from voxgauge.trends.comparison import RECENT_DAYS
from voxgauge.trends.series import LEAST_SPEECH_S

_SITTINGS = 30
_MOST_PERIODS = 12

_templates = Environment(
    loader=PackageLoader("voxgauge.dashboard"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(
    day=wording.day, number=wording.number, signed=wording.signed, duration=wording.duration
)
_templates.globals.update(
    plots=plots,
    wording=wording,
    recent_days=RECENT_DAYS,
    least_speech_s=LEAST_SPEECH_S,
)
_template = _templates.get_template("history.html.jinja")


def stored_history(history: History, days: int | None) -> str:
    """The last `days`, or everything."""
    today = history.today()
    first = today - timedelta(days - 1) if days else None
    periods = _main_first(history.periods(first))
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
