"""Works out what a batch of reports changes, given what the database holds. No I/O."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from voxgauge.fleet.ledger import Ledger
from voxgauge.fleet.reports import DeviceHealth, Refusal, Report
from voxgauge.messages import Summary, Trend

_ROUNDING = timedelta(milliseconds=1)


class Device(Ledger, kw_only=True):
    """A row of `voxgauge.devices`."""

    device: str
    status: str | None = None
    seen_at: datetime | None = None
    health: Any = None
    trend: Any = None
    refused: int = 0
    refusal: str | None = None


class Place(NamedTuple):
    """Where a stored summary stands in its device's numbering."""

    device: str
    generation: int
    seq: int


class Span(NamedTuple):
    start: datetime
    end: datetime

    def replaces(self, old: "Span") -> bool:
        """A longer one completes an interrupted import, and a moved one has a corrected clock."""
        growth = (self.end - self.start) - (old.end - old.start)
        return growth > _ROUNDING or (growth >= -_ROUNDING and self.start != old.start)


class Batch:
    """`stored` describes each summary that shares its id or its place with one in the batch."""

    def __init__(
        self, devices: Iterable[Device], stored: Sequence[tuple[str, Place, Span]], now: datetime
    ) -> None:
        self.devices = {each.device: each for each in devices}
        self.summaries: dict[tuple[str, str], Summary] = {}  # To be written, by device and id.
        self.places = {(place.device, id_): place for id_, place, _ in stored}
        self._ids = {place: id_ for id_, place, _ in stored}
        self._spans = {(place.device, id_): span for id_, place, span in stored}
        self._now = now

    def add(self, report: Report) -> None:
        device, content = self.devices[report.device], report.content
        if not report.retained:
            device.seen_at = self._now
        if isinstance(content, Summary):
            self._add_summary(device, content)
        elif isinstance(content, DeviceHealth):
            self._add_health(device, content, retained=report.retained)
        elif isinstance(content, Trend):
            device.trend = content
        elif isinstance(content, Refusal):
            device.refused, device.refusal = device.refused + 1, content.cause
        else:
            device.status = content

    def asks(self) -> dict[str, int]:
        """The `from_seq` to request of each device. One that is away would never hear it."""
        present = (each for each in self.devices.values() if each.status in ("online", None))
        return {each.device: seq for each in present if (seq := each.ask(self._now))}

    def _add_health(self, device: Device, health: DeviceHealth, *, retained: bool) -> None:
        device.health = health
        if not retained:
            device.status = "online"  # Its `status` may be among what the broker dropped.
        if health.store_id is not None:
            device.note_store(health.store_id, self._now)
        # While the outbox holds any, the newest may be on their way and not lost.
        if health.last_seq is not None and health.outbox_depth == 0:
            # A retained one comes after summaries that are newer than it is.
            last_seq = max(health.last_seq, device.newest_seq) if retained else health.last_seq
            device.note_sent(health.first_seq or 1, last_seq, self._now)

    def _add_summary(self, device: Device, summary: Summary) -> None:
        key, seq = (device.device, summary.id), summary.seq
        place, was = Place(device.device, device.generation, seq), self.places.get(key)
        if was and was.generation < place.generation and was.seq == seq and not device.lacks(seq):
            place = was  # A late repeat from the former store says nothing about this one.
        else:
            renumbered = was and was.generation == place.generation and was.seq != seq
            if renumbered or self._ids.get(place, summary.id) != summary.id:
                device.restart(self._now)
                place = place._replace(generation=device.generation)
            device.receive(seq, self._now)
        self._ids[place], self.places[key] = summary.id, place
        span = Span(summary.start, summary.end)
        if key not in self._spans or span.replaces(self._spans[key]):
            self.summaries[key], self._spans[key] = summary, span
