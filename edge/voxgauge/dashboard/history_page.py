"""The history view, as HTML."""

from datetime import timedelta

from voxgauge.messages import Trend
from voxgauge.report.content import gather
from voxgauge.report.page import template
from voxgauge.store import queries
from voxgauge.store.database import snapshot
from voxgauge.trends import History

_MOST_OTHER_BASELINES = 11

_template = template("voxgauge.dashboard", "templates", "history.html.jinja")


def stored_history(history: History, days: int | None) -> str:
    """The last `days`. Everything, if `days` is None or all the counted speech is older."""
    first = history.today() - timedelta(days - 1) if days else None
    content = gather(history, first, None, None)
    counted = any(period.series or period.measures for period in content.periods)
    widened = None
    if first and not counted and (whole := gather(history, None, None, None)).first < first:
        content, widened = whole, days
    with snapshot(history.folder) as database:
        resets = sorted({time.date() for time in queries.resets(database)}, reverse=True)
    return _template.render(
        content=content,
        resets=resets,
        trend=content.trend,
        today=content.last,
        widened=widened,
        most_others=_MOST_OTHER_BASELINES,
    )


def published_history(trend: Trend | None) -> str:
    """For a device whose store is elsewhere."""
    return _template.render(content=None, trend=trend, today=trend and trend.time.date())
