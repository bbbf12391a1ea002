"""Gathers the `health` message, and knows when a new one is worth sending."""

import logging
import platform
import time
from datetime import UTC, datetime

from ai_edge_litert import __version__ as litert_version
from msgspec.structs import asdict, replace

from voxgauge import __version__
from voxgauge.messages import Health
from voxgauge.monitor.dispatcher import Dispatcher
from voxgauge.monitor.recorder import Recorder
from voxgauge.sources import Source
from voxgauge.system.clock import clock_synced

log = logging.getLogger(__name__)

INTERVAL_S = 30.0
_VERSIONS = {"voxgauge": __version__, "litert": litert_version, "python": platform.python_version()}


class HealthReporter:
    def __init__(self, source: Source, dispatcher: Dispatcher, recorder: Recorder) -> None:
        self._source, self._recorder = source, recorder
        self._sessions, self._mute = dispatcher.sessions, dispatcher.mute
        self._reported: tuple[object, ...] = ()
        self._due_at = self._worst_lag_s = self._dropped_s = 0.0
        self._was_dropping = False

    def due(self) -> bool:
        """At once when a state changes; counters wait for the interval. Ask after each block."""
        source = self._source.health()
        if self._source.live and source.microphone == "unused":
            return False  # Not tried yet.
        self._worst_lag_s = max(self._worst_lag_s, source.lag_s)
        if source.dropped_s > self._dropped_s and not self._was_dropping:
            lost_s = source.dropped_s - self._dropped_s
            log.warning("dropped %.1f s of audio: this computer did not keep up", lost_s)
            return True
        return self._states() != self._reported or time.monotonic() >= self._due_at

    def report(self) -> Health:
        self._reported, self._due_at = self._states(), time.monotonic() + INTERVAL_S
        source = replace(self._source.health(), lag_s=self._worst_lag_s)
        self._was_dropping = source.dropped_s > self._dropped_s
        self._worst_lag_s, self._dropped_s = 0.0, source.dropped_s
        specs = self._sessions.specs
        return Health(
            time=datetime.now(UTC),
            source=self._source.name,
            **asdict(source),
            muted=self._mute.muted,
            unscored_s=dict(self._sessions.unscored_s),
            **asdict(self._recorder.holdings),
            store_error=self._store_error(),
            summaries_lost=self._recorder.lost,
            clock_synced=clock_synced(),
            backend=self._sessions.backend.name,
            versions=_VERSIONS,
            models={name: spec.version for name, spec in specs.items()},
            model_kinds={name: spec.kind for name, spec in specs.items()},
        )

    def _store_error(self) -> str | None:
        return self._recorder.error or self._mute.error

    def _states(self) -> tuple[object, ...]:
        microphone, damage = self._source.health().microphone, self._recorder.holdings.store_damage
        return microphone, self._mute.muted, self._store_error(), damage, self._recorder.lost > 0
