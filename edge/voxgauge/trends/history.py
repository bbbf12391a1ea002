"""Reads a state folder's history, also while the monitor runs."""

import sqlite3
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from voxgauge.messages import Trend
from voxgauge.store import queries
from voxgauge.store.database import snapshot
from voxgauge.store.device_values import device_value, zone
from voxgauge.trends.headline import headline
from voxgauge.trends.periods import PeriodBuilder
from voxgauge.trends.records import About, Period, Review, Sitting
from voxgauge.trends.sittings import build_sitting


class History:
    """Any thread or process may use it: each call opens the store, reads one moment and closes.

    Dates are in the user's zone, and both ends of a range count. `model` is by default the
    monitor's first. A missing or unreadable store raises VoxgaugeError.
    """

    def __init__(
        self, folder: str | Path, *, now: Callable[[], datetime] = lambda: datetime.now(UTC)
    ) -> None:
        self.folder, self._now = Path(folder), now

    def about(self) -> About:
        with snapshot(self.folder) as database:
            return About(
                time_zone=zone(database).key,
                simulated=queries.simulated(database),
                models=queries.models(database),
                name=queries.user_name(database),
            )

    def today(self) -> date:
        with snapshot(self.folder) as database:
            return self._today(database)

    def trend(
        self, model: str | None = None, version: str | None = None, microphone: str | None = None
    ) -> Trend:
        """Where things stand now. By default, for the version and microphone last heard."""
        with snapshot(self.folder) as database:
            blank, today = self._blank(database, model), self._today(database)
            builders = _builders(database, blank.model, date.max, _latest_possible(today))
            reset_at = _reset_before(database, _latest_possible(today))
        wanted = [
            each
            for each in builders
            if version in (None, each.version) and microphone in (None, each.microphone)
        ]
        return _trend(wanted, reset_at, blank, today)

    def periods(
        self, first: date | None = None, last: date | None = None, *, model: str | None = None
    ) -> list[Period]:
        """Every period with speech in the range, the one last heard first.

        Baselines and verdicts also draw on the days before `first`, but never on any after `last`.
        """
        return self.review(first, last or date.max, model=model).periods

    def review(
        self,
        first: date | None = None,
        last: date | None = None,
        *,
        model: str | None = None,
        weeks: int | None = None,
    ) -> Review:
        """The periods with their last `weeks` or all, and the trend as it stood on `last`."""
        with snapshot(self.folder) as database:
            blank, today = self._blank(database, model), self._today(database)
            last, own_zone = last or _latest_possible(today), zone(database)
            builders = _builders(database, blank.model, first or date.min, last)
            reset_at = _reset_before(database, last)
        return Review(
            trend=_trend(builders, reset_at, blank, min(last, today)),
            reset_at=reset_at,
            periods=[each.period(blank, own_zone, weeks) for each in builders if each.shown],
        )

    def sittings(
        self,
        first: date | None = None,
        last: date | None = None,
        *,
        model: str | None = None,
        limit: int | None = 100,
    ) -> list[Sitting]:
        """Sessions, recordings and trials, newest first."""
        with snapshot(self.folder) as database:
            stored = queries.sittings(database, _chosen(database, model), first, last, limit)
        return [build_sitting(each) for each in stored]

    def _today(self, database: sqlite3.Connection) -> date:
        return self._now().astimezone(zone(database)).date()

    def _blank(self, database: sqlite3.Connection, model: str | None) -> Trend:
        return Trend(time=self._now(), model=_chosen(database, model))


def _chosen(database: sqlite3.Connection, model: str | None) -> str:
    return model or next(
        iter(queries.models(database)), device_value(database, "trend_model") or ""
    )


def _latest_possible(today: date) -> date:
    """Speech dated further ahead than a fast pipe can run comes from a wrong clock."""
    return today + timedelta(1)


def _reset_before(database: sqlite3.Connection, last: date) -> datetime | None:
    return max((each for each in queries.resets(database) if each.date() <= last), default=None)


def _builders(
    database: sqlite3.Connection, model: str, since: date, last: date
) -> list[PeriodBuilder]:
    """The one last heard comes first."""
    builders: dict[tuple[str, str, float], PeriodBuilder] = {}
    for day in queries.days(database, model, None, last):
        if (key := (day.model_version, day.microphone, day.reset_time)) not in builders:
            builders[key] = PeriodBuilder(*key, since)
        builders[key].add(day)
    return sorted(builders.values(), key=lambda each: each.recency, reverse=True)


def _trend(
    builders: list[PeriodBuilder], reset_at: datetime | None, blank: Trend, today: date
) -> Trend:
    """Of the latest speech since the latest reset."""
    for each in builders:
        if reset_at is None or each.reset_time > reset_at.timestamp() - 1e-3:
            return each.trend(blank, today)
    return headline(blank, [], today)
