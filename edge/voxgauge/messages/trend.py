"""The message that compares recent speech with the baseline."""

from datetime import date, datetime
from typing import Annotated, Literal

from msgspec import Meta

from voxgauge.messages.base import Message, Points
from voxgauge.results import SpeechKind

# Sessions and recordings, or the enrolled voice at any other time.
Basis = Literal["practice", "everyday"]
Direction = Literal["improving", "stable", "declining", "insufficient_data"]


class Trend(Message, frozen=True, kw_only=True):
    """Recent speech against the speaker's own baseline."""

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
