"""Lists the sessions, recordings and trials of a history, and removes them."""

import sqlite3
from collections.abc import Iterable
from datetime import date, datetime
from pathlib import Path

from msgspec import Struct

from voxgauge.errors import VoxgaugeError
from voxgauge.measures import Task
from voxgauge.results import pool
from voxgauge.store import queries
from voxgauge.store.database import snapshot
from voxgauge.store.editing import editing
from voxgauge.store.queries import Sitting, SittingKind

SHORTEST_ID = 6


class Listed(Struct, frozen=True, kw_only=True):
    """A session, a recording or a trial, as the history's main model rated it."""

    id: str
    name: str | None  # The file's name, or the session's label.
    kind: SittingKind
    start: datetime | date  # In the history's zone. A date, if no time was given.
    task: Task
    model: str
    microphone: str
    score: float | None
    speech_s: float
    duration_s: float
    counted: bool
    not_counted: str | None  # Why it is in no trend.
    unfamiliar_voice: bool  # Nobody is enrolled, and it is unlike the voice heard before.
    measures: dict[str, float]
    left: float | None  # These three are a trial's.
    right: float | None
    hearing_loss: str | None


def list_recordings(folder: str | Path) -> list[Listed]:
    """Oldest first."""
    with snapshot(Path(folder)) as database:
        return _listed(database, queries.sittings(database))[::-1]


def find_recordings(folder: str | Path, ids: Iterable[str]) -> list[Listed]:
    """The first characters of an id will do. Raises VoxgaugeError unless each names just one."""
    found = {}
    with snapshot(Path(folder)) as database:
        for given in ids:
            start = given.strip().lower()
            usable = start.isascii() and len(start) >= SHORTEST_ID
            matches = _listed(database, queries.sittings_named(database, start)) if usable else []
            matches = [each for each in matches if each.id == start] or matches
            if len(matches) != 1:
                fault = "more than one" if matches else "no"
                raise VoxgaugeError(
                    f"{fault} session or recording has the id {given[:80]!r};"
                    " `voxgauge recordings` lists them"
                )
            found[matches[0].id] = matches[0]
    return list(found.values())


def remove_recordings(folder: str | Path, ids: Iterable[str]) -> list[Listed]:
    """Removes all of them and returns them, or raises VoxgaugeError and removes none."""
    found = find_recordings(folder, ids)
    with editing(Path(folder)) as store:
        store.remove(each.id for each in found)
    return found


def _listed(database: sqlite3.Connection, sittings: list[Sitting]) -> list[Listed]:
    """One row for each id, in the order given: of the main model, as it was rated last."""
    models = queries.models(database)

    def rank(sitting: Sitting) -> tuple[int, int]:
        order = models.index(sitting.model) if sitting.model in models else len(models)
        return order, -sitting.summaries[0].seq

    best: dict[str, Sitting] = {}
    for each in sittings:
        best[each.id] = min(best.get(each.id, each), each, key=rank)
    return [_row(each) for each in best.values()]


def _row(sitting: Sitting) -> Listed:
    first, shares = sitting.summaries[0], sitting.totals.scores.values()
    whole = len(sitting.summaries) == 1
    measures = sitting.totals.measures()
    if whole:  # Totals leave out what a word drill must not add to a trend.
        measures = {name: getattr(first, name) for name in measures}
    return Listed(
        id=sitting.id,
        name=sitting.name,
        kind=sitting.kind,
        start=sitting.start if sitting.timed else sitting.start.date(),
        task=sitting.task,
        model=sitting.model,
        microphone=sitting.microphone,
        score=first.score if whole else round(pool(*shares).score, 3) if shares else None,
        speech_s=sum(each.speech_s for each in sitting.summaries),
        duration_s=sitting.duration_s,
        counted=sitting.counted,
        not_counted=sitting.not_counted,
        unfamiliar_voice=any(each.unfamiliar_voice for each in sitting.summaries),
        measures={name: value for name, value in measures.items() if value is not None},
        left=first.left,
        right=first.right,
        hearing_loss=first.hearing_loss,
    )
