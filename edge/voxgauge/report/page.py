"""The report as one page that needs no other file, script or network."""

from datetime import date
from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, Template

from voxgauge import __version__
from voxgauge.measures import MEASURES
from voxgauge.report import plots, sentences, wording
from voxgauge.report.content import gather
from voxgauge.report.latest import latest_lines
from voxgauge.report.overview import overview
from voxgauge.report.selection import check_selection
from voxgauge.report.weeks import week_table
from voxgauge.trends import History


def report_html(
    history: History,
    first: date | None = None,
    last: date | None = None,
    *,
    model: str | None = None,
) -> str:
    """Both ends of the range count. By default it is all of the history."""
    check_selection(history, first, last, model)
    content = gather(history, first, last, model)
    return template("voxgauge.report", ".", "page.html.jinja").render(content=content)


@cache
def template(package: str, folder: str, name: str) -> Template:
    """With the wording, plots and sections that every page about the history shares."""
    environment = Environment(
        loader=ChoiceLoader(
            [PackageLoader(package, folder), PackageLoader("voxgauge.report", ".")]
        ),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for function in (wording.day, wording.number, wording.signed, wording.duration):
        environment.filters[function.__name__] = function
    environment.globals.update(
        version=__version__,
        MEASURES=MEASURES,
        latest_lines=latest_lines,
        overview=overview,
        week_table=week_table,
        plots=plots,
        sentences=sentences,
        wording=wording,
    )
    return environment.get_template(name)
