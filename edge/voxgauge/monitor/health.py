"""Gathers the `health` message, and knows when a new one is worth sending."""

import logging
import platform
import sqlite3
import time
from contextlib import suppress
from datetime import UTC, datetime

from ai_edge_litert import __version__ as litert_version
from msgspec.structs import asdict, replace

from voxgauge import __version__
from voxgauge.messages import Health
from voxgauge.monitor.sessions import Listener
from voxgauge.sources import Source
from voxgauge.store import Store
from voxgauge.system.clock import clock_synced

log = logging.getLogger(__name__)

INTERVAL_S = 30.0
_VERSIONS = {"voxgauge": __version__, "litert": litert_version, "python": platform.python_version()}


class HealthReporter:
    def __init__(self, source: Source, listener: Listener, store: Store) -> None:
        self._source, self._listener, self._store = source, listener, store
        self._reported: tuple[object, ...] = ()
        self._due_at = self._worst_lag_s = self._dropped_s = 0.0
        self._was_dropping = False
        self._store_id, self._counts = store.default_device_id, self._count()

    def due(self, store_error: str | None) -> bool:
        """At once when a state changes; counters wait for the interval. Ask after each block."""
        source = self._source.health()
        if self._source.live and source.microphone == "unused":
            return False  # Not tried yet.
        self._worst_lag_s = max(self._worst_lag_s, source.lag_s)
        if source.dropped_s > self._dropped_s and not self._was_dropping:
            lost_s = source.dropped_s - self._dropped_s
            log.warning("dropped %.1f s of audio: this computer did not keep up", lost_s)
            return True
        return self._states(store_error) != self._reported or time.monotonic() >= self._due_at

    def report(self, store_error: str | None) -> Health:
        self._reported, self._due_at = self._states(store_error), time.monotonic() + INTERVAL_S
        source = replace(self._source.health(), lag_s=self._worst_lag_s)
        self._was_dropping = source.dropped_s > self._dropped_s
        self._worst_lag_s, self._dropped_s = 0.0, source.dropped_s
        with suppress(sqlite3.OperationalError):  # Then `store_error` is the news.
            self._counts = self._count()
        outbox_depth, first_seq, last_seq = self._counts
        return Health(
            time=datetime.now(UTC),
            source=self._source.name,
            **asdict(source),
            muted=self._listener.muted,
            unscored_s=dict(self._listener.unscored_s),
            outbox_depth=outbox_depth,
            store_id=self._store_id,
            first_seq=first_seq,
            last_seq=last_seq,
            store_error=store_error,
            clock_synced=clock_synced(),
            backend=self._listener.backend.name,
            versions=_VERSIONS,
            models={name: spec.version for name, spec in self._listener.specs.items()},
        )

    def _count(self) -> tuple[int, int, int]:
        return self._store.outbox_depth(), *self._store.seq_range()

    def _states(self, store_error: str | None) -> tuple[object, ...]:
        return self._source.health().microphone, self._listener.muted, store_error
