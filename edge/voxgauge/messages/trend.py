"""The message that compares recent speech with the baseline."""

from datetime import date, datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from voxgauge.measures import Task
from voxgauge.messages.base import Message, Points
from voxgauge.results import SpeechKind

# Sessions and recordings, or the enrolled voice at any other time.
Basis = Literal["practice", "everyday"]
Direction = Literal["improving", "stable", "declining", "insufficient_data"]
# Of a measure other than clarity. More is not always better: slowing down is a therapy.
Movement = Literal["rising", "stable", "falling", "insufficient_data"]
# Why there is no verdict.
Doubt = Literal["too_few_days", "too_little_speech", "unconfirmed", "speech_left_out", "old_data"]


class Difference(Struct, frozen=True, kw_only=True):
    change: float
    interval: tuple[float, float]  # 95%.


class MeasureTrend(Struct, frozen=True, kw_only=True):
    """One measure of one task against its own baseline, in the measure's unit."""

    task: Task
    basis: Basis
    measure: str
    direction: Movement
    doubt: Doubt | None
    recent: float
    baseline: float | None
    change: float | None
    threshold: float | None


class Trend(Message, frozen=True, kw_only=True):
    """The latest speech against the speaker's own baseline."""

    model: str
    direction: Direction = "insufficient_data"
    score: Points | None = None
    basis: Basis | None = None
    speech_kind: SpeechKind | None = None
    interval: tuple[Points, Points] | None = None
    baseline: Points | None = None
    change: float | None = None
    threshold: float | None = None  # The smallest change that would be given a direction.
    baseline_since: date | None = None
    days_needed: int | None = None  # Counted days until there is a direction.
    last_speech: Annotated[datetime, Meta(tz=True)] | None = None
    doubt: Doubt | None = None
    # What the figures rest on.
    task: Task | None = None
    microphone: str | None = None
    model_version: str | None = None
    recent_since: date | None = None
    recent_until: date | None = None
    recent_days: int | None = None
    change_interval: tuple[float, float] | None = None
    # The latest day against the first and against the one before, and the slope.
    since_first: Difference | None = None
    since_last: Difference | None = None
    per_month: Difference | None = None
    measures: list[MeasureTrend] = []
