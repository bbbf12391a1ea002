"""The retained messages that follow from the history: trend, day, practice and the latest ones."""

import logging
import sqlite3
import time
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta

from msgspec.structs import asdict, replace

from voxgauge.errors import VoxgaugeError
from voxgauge.measures import measures_of
from voxgauge.messages import (
    TOPICS,
    Cleared,
    Day,
    LatestSummary,
    Message,
    Practice,
    SessionResult,
    Summary,
    TaskDay,
)
from voxgauge.models.spec import ModelSpec
from voxgauge.monitor.receivers import Receiver
from voxgauge.practice import PlanBook, homework, steps_for
from voxgauge.results import Task, pool
from voxgauge.store import Store, is_damage, queries
from voxgauge.store.database import snapshot
from voxgauge.store.days import midnight
from voxgauge.store.removals import latest_removals
from voxgauge.store.totals import Totals
from voxgauge.system.malloc import release_free_memory
from voxgauge.trends import History

log = logging.getLogger(__name__)

_REFRESH_S = 3600.0  # A trend goes stale without any new summary.
# One more minute barely moves a trend, and years of history cost more than scoring it did.
_TREND_AFTER_MINUTES_S = 600.0


class Digests:
    """Use it on the recorder's thread. Set `outdated` when the history or `plans` has changed."""

    def __init__(
        self, store: Store, specs: Mapping[str, ModelSpec], plans: PlanBook, receiver: Receiver
    ) -> None:
        self._store, self._specs, self._receiver = store, specs, receiver
        self.plans, self.outdated = plans, True
        self._history = History(store.folder)
        self._trended = next((spec for spec in specs.values() if spec.trend), None)
        speaking = (spec for spec in specs.values() if spec.kind == "speech")
        self._speech = self._trended or next(speaking, None)
        self._sent: dict[str, Message | None] = {}
        self._last_session: str | None = None
        self._revisions = 0
        self._broker_may_hold_more = False
        self._minute_added = self.trend_behind = False
        self._last_speech: datetime | None = None
        self._valid = 0.0, 0.0  # In Unix time, so that a jump of the clock ends it too.

    def begin(self, recovered: list[Summary]) -> None:
        """Before any session of this run can end. `recovered` is one that a crash ended."""
        first_seq, last_seq = self._store.seq_range()
        self._revisions, _ = self._store.revisions()
        self._broker_may_hold_more = first_seq > last_seq > 0 or self._revisions > 0
        self._show_results(recovered or self._store.latest_session())

    def note_stored(self, summary: Summary) -> None:
        self._last_session = summary.session or self._last_session

    def note_minute(self) -> None:
        """In place of `outdated`, for a minute of live speech outside sessions."""
        self._minute_added = True

    def refresh(self) -> None:
        """It is cheap while nothing is due."""
        now = time.time()
        since, until = self._valid
        if self.trend_behind or self._minute_added:
            until = min(until, since + _TREND_AFTER_MINUTES_S)
        due = self.outdated or not since <= now < until
        if not (due or self._minute_added):
            return
        self.outdated = self._minute_added = self.trend_behind = False
        if due:
            self._valid = now, now + _REFRESH_S
        try:
            with snapshot(self._store.folder) as database:
                zone = queries.zone(database)
                today = datetime.fromtimestamp(now, zone).date()
                last = self._last_speech
                self.trend_behind = bool(not due and last and last.astimezone(zone).date() == today)
                if not self.trend_behind:
                    self._valid = now, min(now + _REFRESH_S, midnight(today + timedelta(1), zone))
                self._show_removals(database)
                self._show_latest(database)
                if self._speech:
                    self._show_practice(database, today)
                    if not self.trend_behind:
                        self._last_speech = self._show_trend()
                    self._show_day(database, self._speech.name, self._last_speech)
        except VoxgaugeError as error:
            if is_damage(error):
                raise sqlite3.DatabaseError(str(error)) from error
            log.error("cannot work out the trend: %s", error)
        release_free_memory()

    def _show_removals(self, database: sqlite3.Connection) -> None:
        """For the receivers that do not read the outbox. One may come twice, which does no harm."""
        before, (self._revisions, _) = self._revisions, self._store.revisions()
        if self._revisions > before:
            for removal in latest_removals(database, self._revisions - before):
                self._receiver.receive(removal)

    def _show_latest(self, database: sqlite3.Connection) -> None:
        for model in self._specs:
            latest = queries.latest_summary(database, model)
            self._show(LatestSummary, model, latest and LatestSummary(**asdict(latest)))
        # The dispatcher gives each new result, so only a removal is news here.
        removed = self._last_session and not queries.sittings_named(database, self._last_session)
        summaries = queries.latest_session(database)
        if removed:
            self._broker_may_hold_more = True
            self._sent = {}
            self._show_results(summaries)
        self._last_session = summaries[0].session if summaries else None

    def _show_results(self, summaries: list[Summary]) -> None:
        results = {each.model: SessionResult(**asdict(each)) for each in summaries}
        for model in self._specs:
            self._show(SessionResult, model, results.get(model))

    def _show_trend(self) -> datetime | None:
        """Returns the time of the latest speech that counts."""
        if self._trended is None:
            return None
        trend = self._history.trend(self._trended.name, self._trended.version)
        self._receiver.receive(trend)
        return trend.last_speech

    def _show_practice(self, database: sqlite3.Connection, today: date) -> None:
        plan, first = self.plans.current, today - timedelta(6)
        summaries = queries.counted_summaries(database, None, first, today)
        days = homework(self.plans, summaries, first, today, queries.zone(database))
        practice = Practice(
            time=datetime.now(UTC),
            plan=plan,
            steps=tuple(steps_for(plan, today)),
            homework=days[-1],
            week=tuple(day.share_done for day in days),
        )
        self._show(Practice, None, practice)

    def _show_day(self, database: sqlite3.Connection, model: str, until: datetime | None) -> None:
        if until is None and (latest := queries.latest_summary(database, model)):
            until = latest.end
        rows = []
        if until:
            # A summary belongs to the day on which it starts.
            last = until.astimezone(queries.zone(database)).date()
            rows = list(queries.days(database, model, last - timedelta(1), last))
            rows = [row for row in rows if row.totals.last_speech] or rows
        self._show(Day, None, _day(model, rows) if rows else None)

    def _show(self, kind: type[Message], model: str | None, message: Message | None) -> None:
        """Only if it says something new."""
        leaf = TOPICS[kind].leaf(model)
        sent = self._sent.get(leaf)
        if message is None:
            if sent or (leaf not in self._sent and self._broker_may_hold_more):
                self._receiver.receive(Cleared(leaf))
        elif sent is None or replace(sent, time=message.time) != message:
            self._receiver.receive(message)
        self._sent[leaf] = message


def _day(model: str, rows: list[queries.Day]) -> Day:
    """Of the last date in `rows`. Scores of a model's other versions cannot be pooled with it."""
    last = max(rows, key=lambda row: (row.day, row.totals.last_speech or 0))
    rows = [row for row in rows if (row.day, row.model_version) == (last.day, last.model_version)]
    tasks = {
        task: _task_day(task, Totals.sum(row.totals for row in rows if row.task == task))
        for task in dict.fromkeys(row.task for row in rows)
    }
    main = max(tasks, key=lambda task: tasks[task].speech_s)
    return Day(
        time=datetime.now(UTC),
        model=model,
        date=last.day,
        task=main,
        score=tasks[main].score,
        speech_s=tasks[main].speech_s,
        sessions=sum(each.sessions for each in tasks.values()),
        tasks=tasks,
    )


def _task_day(task: Task, totals: Totals) -> TaskDay:
    scored, measures = pool(*totals.scores.values()) if totals.scores else None, totals.measures()
    return TaskDay(
        score=scored.score if scored else None,
        speech_s=scored.speech_s if scored else 0.0,
        sessions=totals.sessions,
        measures={name: measures[name] for name in measures_of(task)},
    )
