"""The commands that read or change the history and the plan, on the recorder's thread."""

from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from voxgauge.errors import SettingsError
from voxgauge.messages import Action, Command, ListedSession, SessionList
from voxgauge.monitor.digests import Digests
from voxgauge.monitor.receivers import Receiver
from voxgauge.practice import SHIPPED_PLAN, parse_plan
from voxgauge.results import pool
from voxgauge.store import Store, queries
from voxgauge.store.database import snapshot
from voxgauge.store.days import midnight
from voxgauge.system.clock import ClockSetting

_PAGE_BYTES = 32_000  # Well under what brokers commonly allow.
_MOST_COMPARISONS = 200
_LONG_FIELDS = ("prompt", "words", "unknown_words", "sounds", "takes")
# The minute that a reset begins must not be dated a moment before it.
_CLOCK_JITTER = timedelta(milliseconds=50)
_EARLIEST_DAY = date(1970, 1, 2)


class Request(NamedTuple):
    command: Command
    time: datetime  # Of the sample at which it took effect.
    doubtful_clock: ClockSetting | None


class _Context(NamedTuple):
    store: Store
    digests: Digests
    receiver: Receiver


def obey_history_command(
    request: Request, store: Store, digests: Digests, receiver: Receiver
) -> None:
    """Raises SettingsError, and changes nothing, if it is refused."""
    day = request.command.date
    if day and not _EARLIEST_DAY <= day <= datetime.now(store.zone).date():
        raise SettingsError(f"date: {day} is not between 1970 and today")
    HISTORY_ACTIONS[request.command.action](request, _Context(store, digests, receiver))


def _reset_baseline(request: Request, context: _Context) -> None:
    store = context.store
    if day := request.command.date:
        store.reset_baseline(datetime.fromtimestamp(midnight(day, store.zone), UTC))
    else:
        store.reset_baseline(request.time - _CLOCK_JITTER, request.doubtful_clock)


def _undo_reset(request: Request, context: _Context) -> None:
    day = request.command.date
    if context.store.undo_reset(day) is None:
        raise SettingsError(f"the baseline was not reset on {day}" if day else "no reset is left")


def _remove(request: Request, context: _Context) -> None:
    context.store.remove(_known_ids(request.command, context.store))


def _set_name(request: Request, context: _Context) -> None:
    context.store.name = request.command.name


def _set_comparison(request: Request, context: _Context) -> None:
    context.store.set_comparison(_known_ids(request.command, context.store), request.command.name)


def _known_ids(command: Command, store: Store) -> list[str]:
    with snapshot(store.folder) as database:
        for id_ in command.ids or ():
            if not id_ or all(each.id != id_ for each in queries.sittings_named(database, id_)):
                raise SettingsError(f"there is no session, recording or trial with the id {id_!r}")
    return command.ids or []


def _list_sessions(request: Request, context: _Context) -> None:
    command = request.command
    with snapshot(context.store.folder) as database:
        sittings = queries.sittings(
            database, command.model, command.date, None, command.limit, comparison=command.name
        )
        comparisons = dict(islice(queries.comparisons(database).items(), _MOST_COMPARISONS))
    pages: list[list[ListedSession]] = [[]]
    room = _PAGE_BYTES
    for listed in map(_listed, sittings):
        size = len(msgspec.json.encode(listed))
        if size > room:
            pages.append([])
            room = _PAGE_BYTES
        pages[-1].append(listed)
        room -= size
    for number, page in enumerate(pages, 1):
        context.receiver.receive(
            SessionList(
                time=request.time,
                id=command.id,
                page=number,
                pages=len(pages),
                sessions=page,
                comparisons=comparisons if number == 1 else {},
            )
        )


def _listed(sitting: queries.Sitting) -> ListedSession:
    brief: dict[str, Any] = {"course": [], **dict.fromkeys(_LONG_FIELDS)}
    scores = sitting.totals.scores.values()
    scored = pool(*scores) if scores and len(sitting.summaries) > 1 else sitting.summaries[0]
    return ListedSession(
        id=sitting.id,
        kind=sitting.kind,
        name=sitting.summaries[0].label,
        timed=sitting.timed,
        counted=sitting.counted,
        not_counted=sitting.not_counted,
        comparison=sitting.comparison,
        duration_s=sitting.duration_s,
        score=scored.score,
        speech_s=scored.speech_s,
        summary=replace(sitting.summaries[0], **brief),
    )


def _set_plan(request: Request, context: _Context) -> None:
    wanted, digests = request.command.plan, context.digests
    plan = SHIPPED_PLAN if wanted is None else parse_plan(wanted)
    plans = digests.plans.set(plan, datetime.now(UTC))
    plans.save(context.store.folder)
    digests.plans = plans


HISTORY_ACTIONS: dict[Action, Callable[[Request, _Context], None]] = {
    "reset_baseline": _reset_baseline,
    "undo_reset": _undo_reset,
    "remove": _remove,
    "set_name": _set_name,
    "set_comparison": _set_comparison,
    "list_sessions": _list_sessions,
    "set_plan": _set_plan,
}
