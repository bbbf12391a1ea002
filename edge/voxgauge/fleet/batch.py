"""Works out what a batch of reports changes, given what the database holds. No I/O."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from voxgauge.fleet.ledger import Ledger
from voxgauge.fleet.reports import DeviceHealth, Refusal, Report
from voxgauge.messages import Removal, Summary, Trend
from voxgauge.store.revisions import Version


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


class Batch:
    """`stored` describes each summary that shares its id or its place with one in the batch."""

    def __init__(
        self, devices: Iterable[Device], stored: Sequence[tuple[str, Place, Version]], now: datetime
    ) -> None:
        self.devices = {each.device: each for each in devices}
        self.changes: dict[tuple[str, str], Summary | Removal] = {}  # By device and id.
        self.places = {(place.device, id_): place for id_, place, _ in stored}
        self._ids = {place: id_ for id_, place, _ in stored}
        self._versions = {(place.device, id_): version for id_, place, version in stored}
        self._now = now

    def add(self, report: Report) -> None:
        device, content = self.devices[report.device], report.content
        if not report.retained:
            device.seen_at = self._now
        if isinstance(content, Summary | Removal):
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
            if health.revisions is not None and not retained:
                device.note_revised(health.revisions, health.first_revised_seq, self._now)
            device.note_sent(health.first_seq or 1, last_seq, self._now)

    def _add_summary(self, device: Device, summary: Summary | Removal) -> None:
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
        # Revisions count within one store, so what another store said does not stand in the way.
        version, old = Version.of(summary), self._versions[key] if was == place else None
        if old is None or version.replaces(old):
            self.changes[key], self._versions[key] = summary, version
            unseen = version.revision - (old.revision if old else 0)
            device.revisions = (device.revisions or 0) + unseen
