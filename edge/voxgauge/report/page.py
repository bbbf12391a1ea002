"""The report as one page that needs no other file, script or network."""

from datetime import date
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from voxgauge import __version__
from voxgauge.report import plots, wording
from voxgauge.report.overview import overview
from voxgauge.report.selection import check_selection
from voxgauge.trends import History, Period, fatigue
from voxgauge.trends.comparison import BASELINE_DAYS, RECENT_DAYS, STALE_DAYS
from voxgauge.trends.series import LEAST_SPEECH_S

_SITTINGS_FOR_FATIGUE = 30


def report_html(
    history: History,
    first: date | None = None,
    last: date | None = None,
    *,
    model: str | None = None,
) -> str:
    """Both ends of the range count. By default it is all of the history."""
    about = check_selection(history, first, last, model)
    today = history.today()
    periods = main_first(history.periods(first, last, model=model))
    sittings = history.sittings(first, last, model=model, limit=_SITTINGS_FOR_FATIGUE)
    last = min(last or today, today)
    return template("voxgauge.report", ".", "page.html.jinja").render(
        about=about,
        first=first or min((period.days[0].start for period in periods), default=last),
        last=max([last, *(period.days[-1].start for period in periods)]),
        today=today,
        periods=periods,
        sittings=sittings,
        fatigue=fatigue(sittings),
    )


def main_first(periods: list[Period]) -> list[Period]:
    """One stray recording must not push months on the usual microphone down the page."""
    if not periods:
        return periods
    latest = periods[0]
    rivals = [
        period
        for period in periods
        if (period.model_version, period.reset_at) == (latest.model_version, latest.reset_at)
        and (latest.days[-1].start - period.days[-1].start).days <= STALE_DAYS
    ]
    main = max(rivals, key=lambda period: period.total.speech_s)
    return sorted(periods, key=lambda period: period is not main)


@cache
def template(package: str, folder: str, name: str) -> Template:
    """With the wording and plots that every page about the history shares."""
    environment = Environment(
        loader=PackageLoader(package, folder),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        day=wording.day, number=wording.number, signed=wording.signed, duration=wording.duration
    )
    constants = {
        "version": __version__,
        "overview": overview,
        "plots": plots,
        "wording": wording,
        "baseline_days": BASELINE_DAYS,
        "recent_days": RECENT_DAYS,
        "stale_days": STALE_DAYS,
        "least_speech_s": LEAST_SPEECH_S,
    }
    return environment.get_template(name, globals=constants)
