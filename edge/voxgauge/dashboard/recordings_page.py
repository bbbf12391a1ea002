"""The list of sessions and recordings, as HTML."""

from datetime import date
from pathlib import Path

from voxgauge.report.latest import latest_lines
from voxgauge.report.page import template
from voxgauge.store import queries
from voxgauge.store.database import snapshot
from voxgauge.trends.sittings import build_sitting

_template = template("voxgauge.dashboard", "templates", "recordings.html.jinja")


def stored_recordings(folder: Path, last: date | None, limit: int, *, imported: bool) -> str:
    """The newest up to the day `last`. With `imported`, without the live sessions."""
    with snapshot(folder) as database:
        found = queries.sittings(database, None, None, last, limit + 1, imported=imported)
        main_models, simulated = queries.models(database)[:1], queries.simulated(database)
    # Each model has its own row of a session.
    by_id = {each.id: each for each in found[:limit]}
    by_id |= {each.id: each for each in found if each.id in by_id and each.model in main_models}
    rows = [
        (each, latest_lines([build_sitting(each)])[0])
        for each in by_id.values()
        if each.kind != "trial"
    ]
    return _template.render(rows=rows, more=len(found) > limit, simulated=simulated)
