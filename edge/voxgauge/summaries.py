"""Cuts the stream into minutes and sessions that never overlap, and sums each one up."""

import uuid
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import asdict

from voxgauge.measures import MeasureTally
from voxgauge.messages import Summary
from voxgauge.models.spec import ModelSpec
from voxgauge.results import Result
from voxgauge.tally import Tally

MINUTE_S = 60.0
# Stored ids depend on this value.
_ID_NAMESPACE = uuid.UUID("0d6a4c0e-6f0b-4f57-9d0c-7b1f6f1c52a3")
# A step back of the clock up to this size is drift being corrected, not a jump.
_DRIFT = timedelta(seconds=5)


class Session(Struct, frozen=True, kw_only=True):
    id: str
    label: str | None
    ends_at_s: float


class Summarizer:
    """`stream_id` names the device and the recording; summaries' ids are derived from it."""

    def __init__(
        self, specs: Mapping[str, ModelSpec], stream_id: str, time_at: Callable[[float], datetime]
    ) -> None:
        self._specs, self._stream_id, self._time_at = specs, stream_id, time_at
        self._last_end: datetime | None = None
        self._begin(0.0, None)

    def add(self, results: Iterable[Result]) -> list[Summary]:
        """Take results in order of time, and return the minutes that they leave behind."""
        summaries = []
        for result in results:
            summaries += self.advance(result.offset_s)
            self._tallies[result.model].add(result)
            self._measures[result.model].add(result)
        return summaries

    def advance(self, offset_s: float) -> list[Summary]:
        """Close the minute if it ends before `offset_s`. No earlier result may follow."""
        summaries = []
        while self.session is None and offset_s > self._start_s + MINUTE_S:
            summaries += self.cut(self._start_s + MINUTE_S)
        return summaries

    def cut(self, offset_s: float, session: Session | None = None) -> list[Summary]:
        """Close the current minute or session here, and begin `session` or a new minute."""
        start, end = self._time_at(self._start_s), self._time_at(offset_s)
        if self._last_end is not None and start < self._last_end < start + _DRIFT:
            start, end = self._last_end, max(end, self._last_end)
        self._last_end = end
        summaries = [self._summary(spec, start, end) for spec in self._specs.values()]
        self._begin(offset_s, session)
        return [each for each in summaries if each.session or each.speech_s or each.unscored_s]

    def _begin(self, offset_s: float, session: Session | None) -> None:
        self.session = session
        self._start_s = offset_s
        self._tallies = {name: Tally(spec.scale) for name, spec in self._specs.items()}
        self._measures = {name: MeasureTally() for name in self._specs}

    def _summary(self, spec: ModelSpec, start: datetime, end: datetime) -> Summary:
        session = self.session
        period = session.id if session else f"{self._start_s:.3f}"
        name = f"{self._stream_id}/{spec.name}/{spec.version}/{period}"
        return Summary(
            time=end,
            id=str(uuid.uuid5(_ID_NAMESPACE, name)),
            kind="session" if session else "minute",
            model=spec.name,
            model_version=spec.version,
            start=start,
            end=end,
            session=session.id if session else None,
            label=session.label if session else None,
            **asdict(self._tallies[spec.name].verdict()),
            **asdict(self._measures[spec.name].measures()),
        )
