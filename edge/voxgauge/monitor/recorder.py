"""Gets what the monitor must not lose into the store, and holds it while the disk refuses."""

import logging
import sqlite3
import time
from collections import deque
from collections.abc import Callable
from datetime import datetime
from itertools import groupby, islice

from msgspec.structs import replace

from voxgauge.messages import Summary
from voxgauge.mqtt.publisher import Publisher
from voxgauge.store import Origin, Store
from voxgauge.system.clock import ClockSetting, WallClock

log = logging.getLogger(__name__)

MOST_UNSAVED = 10_000
_BATCH = 500
_RETRY_S = 1.0


class Keeper:
    """Only `save` touches the disk. What it cannot write, it tries again."""

    def __init__(
        self, store: Store, publisher: Publisher, origin: Callable[[], Origin], clock: WallClock
    ) -> None:
        self._store, self._publisher, self._origin, self._clock = store, publisher, origin, clock
        self.error: str | None = None
        self.muted = self._saved_muted = store.muted
        self.history_changes = 0  # Counts up, so that a reader can notice one.
        self._summaries = deque(store.drafts(), maxlen=MOST_UNSAVED)
        if self._summaries:
            log.warning("the last run ended in a session, which is kept as far as it was saved")
        self._drafts: list[tuple[Summary, Origin]] = []
        self._reset: tuple[datetime, ClockSetting | None] | None = None
        self._dated_by: ClockSetting | None = None
        self._retry_at = self._redate_at = 0.0

    @property
    def unsaved(self) -> int:
        return len(self._summaries)

    def add(self, summary: Summary) -> None:
        self._summaries.append((summary, self._stamped_origin()))
        self._drafts = [draft for draft in self._drafts if draft[0].id != summary.id]

    def draft(self, summaries: list[Summary]) -> None:
        """A session so far, which the next run keeps if this one is killed."""
        self._drafts = [(summary, self._stamped_origin()) for summary in summaries]

    def reset_baseline(self, time: datetime) -> None:
        self._reset = time, self._stamped_origin().doubtful_clock

    def save(self, *, last_chance: bool = False) -> None:
        """Also empties the outbox. Call it on every turn of the loop; it is cheap when idle."""
        if time.monotonic() < self._retry_at and not last_chance:
            return
        try:
            self._write()
            while last_chance and self._summaries:
                self._write()
            self._redate()
            self._publisher.drain()
        except sqlite3.OperationalError as error:
            if str(error) != self.error:
                log.error("cannot write to the store (%s); summaries wait in memory", error)
            self.error, self._retry_at = str(error), time.monotonic() + _RETRY_S
        else:
            if self.error:
                log.info("the store can be written again")
            self.error = None

    def _stamped_origin(self) -> Origin:
        origin, clock = self._origin(), self._clock.setting
        stated = origin.recording is not None and origin.dated
        return origin if stated or clock.synced else replace(origin, doubtful_clock=clock)

    def _write(self) -> None:
        if self.muted != self._saved_muted:
            self._store.muted = self.muted
            self._saved_muted = self.muted
        for origin, group in groupby(list(islice(self._summaries, _BATCH)), lambda each: each[1]):
            summaries = [summary for summary, _ in group]
            self._store.add(summaries, origin)
            for _ in summaries:
                self._summaries.popleft()
            self._publisher.outbox_changed()
            self._note_change(origin.doubtful_clock)
        if self._reset:
            self._store.reset_baseline(*self._reset)
            self._note_change(self._reset[1])
            self._reset = None
        if self._drafts:
            self._store.save_drafts(self._drafts)
            self._drafts = []

    def _note_change(self, doubtful_clock: ClockSetting | None) -> None:
        self.history_changes += 1
        if doubtful_clock not in (None, self._dated_by):
            self._dated_by = None

    def _redate(self) -> None:
        """A batch a second, so that scoring keeps up however much there is."""
        clock = self._clock.setting
        if clock == self._dated_by or time.monotonic() < self._redate_at:
            return
        if seqs := self._store.redate(clock):
            log.info("corrected the times of %d summaries from before the clock jumped", len(seqs))
            self._publisher.outbox_changed(again_from_seq=seqs[0])
            self._redate_at = time.monotonic() + _RETRY_S
        else:
            self._dated_by = clock
        self.history_changes += 1
