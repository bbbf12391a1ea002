"""The thread that owns the store, the trends and the outbox, so that a slow disk drops no audio."""

import logging
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from datetime import datetime

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from voxgauge.errors import VoxgaugeError
from voxgauge.messages import Command, Summary
from voxgauge.monitor.backlog import Backlog
from voxgauge.monitor.digests import Digests
from voxgauge.monitor.history_commands import Request, obey_history_command
from voxgauge.monitor.receivers import Receiver
from voxgauge.mqtt.outbox import Outbox
from voxgauge.store import Origin, Store, is_damage
from voxgauge.system.clock import ClockSetting, WallClock
from voxgauge.system.wakeup import Wakeup

log = logging.getLogger(__name__)

_MOST_WAITING_REQUESTS = 256
# How soon it notices an import by another program, a jump of the clock, or room on a full disk.
_POLL_S = 2.0
_BUSY_POLL_S = 0.1
_DELIVERY_PATIENCE_S = 3.0
_RECOUNT_S = 1.0
_STALLED_S = 5.0
_MOST_RECOVERIES = 3  # Each leaves a file behind, and a card that is dying needs no more writes.
_FAULTS = (sqlite3.DatabaseError, msgspec.DecodeError)


class Holdings(Struct, frozen=True, kw_only=True):
    """The store's part of `health`."""

    outbox_depth: int = 0
    store_id: str = ""
    first_seq: int = 1
    last_seq: int = 0
    revisions: int = 0
    first_revised_seq: int | None = None
    store_damage: str | None = None


class Recorder:
    """Its methods are for the audio loop's thread, and only `close` waits.

    `wakeup` is the one that the outbox's link sets. `on_news` tells the loop to look at its state.
    """

    def __init__(
        self,
        store: Store,
        outbox: Outbox,
        digests: Digests,
        receiver: Receiver,
        *,
        origin: Callable[[], Origin],
        clock: WallClock,
        wakeup: Wakeup,
        on_news: Callable[[], None],
    ) -> None:
        self._store, self._outbox, self._digests, self._receiver = store, outbox, digests, receiver
        self._origin, self._clock, self._wakeup, self._on_news = origin, clock, wakeup, on_news
        self._backlog = Backlog()
        self._requests: deque[tuple[Callable[[], None], Future[None]]] = deque()
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self.holdings = Holdings()
        self.changes_elsewhere = 0  # How often another program was seen to have written.
        self._error: str | None = None
        self._busy_since: float | None = None
        self._dated_by: ClockSetting | None = None
        self._recount_at: float | None = None
        self._closing = self._hurried = False
        self._recoveries = 0

    @property
    def error(self) -> str | None:
        """Why summaries are waiting in memory."""
        since = self._busy_since
        stalled = since is not None and time.monotonic() - since > _STALLED_S
        return self._error or ("the disk is not answering" if stalled else None)

    @property
    def lost(self) -> int:
        """Summaries that will never be stored."""
        ended = self._closing and not self._thread.is_alive()
        return self._backlog.dropped + (len(self._backlog) if ended else 0)

    def start(self) -> None:
        """Before the first audio. It takes up what the last run left unfinished."""
        with self._watched():
            drafts = self._store.drafts()
            if drafts:
                log.warning("the last run ended in a session, which is kept as far as it was saved")
            for draft in drafts:
                self._backlog.add(*draft)
            self._count()
            self._digests.begin([summary for summary, _ in drafts])
        self._thread.start()

    def add(self, summary: Summary) -> None:
        self._backlog.add(summary, self._stamped_origin())
        self._wakeup.set()

    def draft(self, summaries: list[Summary]) -> None:
        """A session so far, which the next run keeps if this one is killed."""
        self._backlog.draft(summaries, self._stamped_origin())
        self._wakeup.set()

    def resend(self, from_seq: int) -> None:
        self._outbox.resend(from_seq)
        self._wakeup.set()

    def obey(self, command: Command, time: datetime) -> Future[None]:
        """A command about the history, after the summaries that were added before it."""
        request = Request(command, time, self._stamped_origin().doubtful_clock)

        def work() -> None:
            obey_history_command(request, self._store, self._digests, self._receiver)
            if command.action != "list_sessions":
                self._dated_by = None
                self._note_change()

        return self._submit(work)

    def rename_microphone(self, old: str, new: str) -> None:
        def work() -> None:
            self._store.rename_microphone(old, new)
            self._note_change()

        self._submit(work)

    def hurry(self) -> None:
        """Somebody is waiting for the exit, so a long backlog is left for the next run."""
        self._hurried = True

    def close(self) -> None:
        """Saves and delivers what is left."""
        self._closing = True
        self._wakeup.set()
        if self._thread.is_alive():
            self._thread.join()

    def _stamped_origin(self) -> Origin:
        origin, clock = self._origin(), self._clock.setting
        stated = origin.recording is not None and origin.dated
        return origin if stated or clock.synced else replace(origin, doubtful_clock=clock)

    def _submit(self, work: Callable[[], None]) -> Future[None]:
        done: Future[None] = Future()
        if len(self._requests) >= _MOST_WAITING_REQUESTS:
            done.set_exception(VoxgaugeError("too many commands are waiting for the disk"))
        else:
            self._requests.append((work, done))
            self._wakeup.set()
            if self._closing:  # The thread has died.
                self._refuse_rest()
        return done

    def _refuse_rest(self) -> None:
        with suppress(IndexError):
            while True:
                self._requests.popleft()[1].set_exception(VoxgaugeError("the monitor stopped"))

    def _run(self) -> None:
        try:
            while not self._closing:
                self._work()
                soon = self._outbox.resending or self._recount_at is not None
                self._wakeup.wait(_BUSY_POLL_S if soon and not self._error else _POLL_S)
            self._work()
            if self._digests.trend_behind:
                self._digests.outdated = True
                self._work()
            self._deliver_rest()
        finally:
            self._closing = True
            self._refuse_rest()

    def _work(self) -> None:
        requests = len(self._requests)
        with self._watched():
            self._write()
        for _ in range(requests):
            self._serve(*self._requests.popleft())
        with self._watched(clears_error=not self._backlog.waiting):
            self._keep_house()
        with self._watched(writes=False):
            self._digests.refresh()

    def _write(self) -> None:
        for summaries, origin in self._backlog.batches():
            stored = self._store.add(summaries, origin)
            if origin.doubtful_clock not in (None, self._dated_by):
                self._dated_by = None
            live = origin.recording is None
            self._note_change(minutes=live and all(each.kind == "minute" for each in summaries))
            for summary in stored:
                self._digests.note_stored(summary)
                self._receiver.receive(summary)
        self._backlog.save_drafts(self._store.save_drafts)

    def _serve(self, work: Callable[[], None], done: Future[None]) -> None:
        try:
            work()
        except VoxgaugeError as error:
            done.set_exception(error)
        except _FAULTS as error:
            done.set_exception(VoxgaugeError(f"the history cannot be used just now ({error})"))
        except BaseException:
            done.set_exception(VoxgaugeError("the monitor stopped"))
            raise
        else:
            done.set_result(None)

    def _keep_house(self) -> None:
        if self._store.changed_elsewhere():
            self.changes_elsewhere += 1
            self._note_change()
        self._redate()
        if self._outbox.drain():
            self._recount_soon()
        # Counting a long outbox takes time, so it is not done for each batch.
        if self._recount_at is not None and (
            self._outbox.idle or time.monotonic() >= self._recount_at
        ):
            self._count()

    def _redate(self) -> None:
        """A batch at a time, so that new summaries do not wait behind a long history."""
        if (clock := self._clock.setting) == self._dated_by:
            return
        if seqs := self._store.redate(clock):
            log.info("corrected the times of %d summaries from before the clock jumped", len(seqs))
            self._wakeup.set()
        else:
            self._dated_by = clock
        self._note_change()

    def _note_change(self, *, minutes: bool = False) -> None:
        self._outbox.changed()
        if minutes:
            self._digests.note_minute()
        else:
            self._digests.outdated = True
        self._recount_soon()

    def _recount_soon(self) -> None:
        self._recount_at = self._recount_at or time.monotonic() + _RECOUNT_S

    def _count(self) -> None:
        store, before = self._store, self.holdings
        first_seq, last_seq = store.seq_range()
        revisions, first_revised_seq = store.revisions()
        self.holdings = Holdings(
            outbox_depth=store.outbox_depth(),
            store_id=store.default_device_id,
            first_seq=first_seq,
            last_seq=last_seq,
            revisions=revisions,
            first_revised_seq=first_revised_seq,
            store_damage=store.damage,
        )
        self._recount_at = None
        if store.damage != before.store_damage:
            self._on_news()

    @contextmanager
    def _watched(self, *, writes: bool = True, clears_error: bool = False) -> Iterator[None]:
        """What the store refuses is reported, and tried again on the next round."""
        before, self._busy_since = self.error, time.monotonic() if writes else None
        try:
            yield
        except _FAULTS as error:
            if is_damage(error) and self._recoveries < _MOST_RECOVERIES:
                with suppress(sqlite3.OperationalError):  # The next round tries again.
                    self._store.recover()
                    self._recoveries += 1
                    self._outbox.changed(again_from_seq=0)
                    self._note_change()
            if self._error is None:
                log.error("cannot write to the store (%s); summaries wait in memory", error)
            self._error = str(error)
        else:
            if clears_error and self._error:
                log.info("the store can be written again")
                self._error = None
        finally:
            self._busy_since = None
        if self._error != before:
            self._on_news()

    def _deliver_rest(self) -> None:
        """An import waits for as long as the broker keeps taking summaries; a stop does not."""
        outbox, deadline = self._outbox, time.monotonic() + _DELIVERY_PATIENCE_S
        while not outbox.idle and time.monotonic() < deadline:
            if self._hurried and not outbox.connected:
                break
            self._wakeup.wait(_BUSY_POLL_S)
            with self._watched():
                if outbox.drain() and not self._hurried:
                    deadline = time.monotonic() + _DELIVERY_PATIENCE_S
        with self._watched():
            self._count()
        if depth := self.holdings.outbox_depth:
            log.warning("summaries left in the outbox for the next run: %d", depth)
