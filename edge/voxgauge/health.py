"""Gathers the `health` message, and knows when a new one is worth sending."""

import platform
import time
from datetime import UTC, datetime

from ai_edge_litert import __version__ as litert_version
from msgspec.structs import asdict

from voxgauge import __version__
from voxgauge.clock import clock_synced
from voxgauge.listener import Listener
from voxgauge.messages import Health
from voxgauge.sources import Source
from voxgauge.store import Store

INTERVAL_S = 30.0
_VERSIONS = {"voxgauge": __version__, "litert": litert_version, "python": platform.python_version()}


class HealthReporter:
    def __init__(self, source: Source, listener: Listener, store: Store) -> None:
        self._source, self._listener, self._store = source, listener, store
        self._reported: tuple[object, ...] = ()
        self._due_at = 0.0

    def due(self, store_error: str | None) -> bool:
        """At once when a state changes; counters wait for the interval."""
        if self._source.live and self._source.health().microphone == "unused":
            return False  # Not tried yet.
        return self._states(store_error) != self._reported or time.monotonic() >= self._due_at

    def report(self, store_error: str | None) -> Health:
        self._reported, self._due_at = self._states(store_error), time.monotonic() + INTERVAL_S
        first_seq, last_seq = self._store.seq_range()
        return Health(
            time=datetime.now(UTC),
            source=self._source.name,
            **asdict(self._source.health()),
            muted=self._listener.muted,
            unscored_s=dict(self._listener.unscored_s),
            outbox_depth=self._store.outbox_depth(),
            store_id=self._store.default_device_id,
            first_seq=first_seq,
            last_seq=last_seq,
            store_error=store_error,
            clock_synced=clock_synced(),
            backend="cpu",
            versions=_VERSIONS,
            models={name: spec.version for name, spec in self._listener.specs.items()},
        )

    def _states(self, store_error: str | None) -> tuple[object, ...]:
        return self._source.health().microphone, self._listener.muted, store_error
