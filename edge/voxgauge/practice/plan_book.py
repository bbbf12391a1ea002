"""Every plan that was set on a device, so that a past day is judged by the plan it had."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from voxgauge.messages.practice import Plan
from voxgauge.practice.plan import SHIPPED_PLAN
from voxgauge.system.state_file import load_state, save_state

FORMAT = 1
PLANS_FILE = "plans.json"
_LARGEST_FILE_BYTES = 2_000_000
# Every zone's midnight falls on a quarter of an hour.
_QUARTER_HOUR_S = 900


class _Entry(Struct, frozen=True):
    set_at: Annotated[datetime, Meta(tz=True)]
    plan: Plan


class PlanBook(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    entries: tuple[_Entry, ...] = ()  # The oldest first.
    pruned: bool = False  # Earlier plans were dropped to keep the file small.

    @classmethod
    def load(cls, folder: str | Path) -> "PlanBook":
        """The shipped plan if the folder has none. Raises SettingsError if it cannot be used."""
        return load_state(Path(folder, PLANS_FILE), cls, FORMAT, "set the plan again")

    def save(self, folder: str | Path) -> None:
        save_state(Path(folder, PLANS_FILE), self)

    @property
    def current(self) -> Plan:
        return self.entries[-1].plan if self.entries else SHIPPED_PLAN

    @property
    def changed_at(self) -> datetime | None:
        return self.entries[-1].set_at if self.entries else None

    def before(self, time: datetime) -> Plan | None:
        """The plan in force just before then. None if it is no longer known."""
        earlier = (entry.plan for entry in reversed(self.entries) if entry.set_at < time)
        return next(earlier, None if self.pruned else SHIPPED_PLAN)

    def set(self, plan: Plan, now: datetime) -> "PlanBook":
        if plan == self.current:
            return self
        # Of changes within minutes, no day can end under any but the last.
        quarter = now.timestamp() // _QUARTER_HOUR_S
        entries = [
            entry
            for entry in self.entries
            if entry.set_at.timestamp() // _QUARTER_HOUR_S != quarter
        ]
        # A clock that has not been set yet must not rewrite the past.
        entries.append(_Entry(max(now, self.changed_at or now).astimezone(UTC), plan))
        size, dropped = len(msgspec.json.encode(entries)), 0
        while size > _LARGEST_FILE_BYTES:
            size -= len(msgspec.json.encode(entries[dropped]))
            dropped += 1
        return PlanBook(entries=tuple(entries[dropped:]), pruned=self.pruned or dropped > 0)
