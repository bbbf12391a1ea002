"""Messages about speech: each hop, and each minute or session."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta

from voxgauge.messages.base import Message, Points
from voxgauge.results import Reason, Share, SpeechKind, Stretch


class Measured(Message, frozen=True, kw_only=True):
    """A message with the voice measures. Each is None where it could not be measured."""

    level_dbfs: float | None = None
    level_db_spl: float | None = None
    snr_db: float | None = None
    pitch_hz: float | None = None
    pitch_range_semitones: float | None = None
    syllables_per_s: float | None = None
    pause_share: float | None = None
    longest_vowel_s: float | None = None


class Rated(Measured, frozen=True, kw_only=True):
    """A message with a model's score. These fields are a hearing model's, and otherwise None."""

    left: Points | None = None
    right: Points | None = None
    hearing_loss: str | None = None
    full_scale_db_spl: float | None = None


class Score(Rated, frozen=True, kw_only=True):
    """One hop of speech."""

    model: str
    offset_s: float
    score: Points
    severity: str | None
    probabilities: Mapping[str, float] | None
    speech_s: float = 0.0  # That no earlier score counted.
    session_speech_s: float | None = None  # Scored in the session so far.


class Unscored(Measured, frozen=True, kw_only=True):
    """One hop of a voice that the first model declined. A held vowel's reason is `no_speech`."""

    offset_s: float
    reason: Reason


class Summary(Rated, frozen=True, kw_only=True):
    """A minute with speech, or a session. Either `score` or `reason` is set."""

    id: str
    seq: int = 0  # Given by the store.
    kind: Literal["minute", "session"]
    model: str
    model_version: str
    start: Annotated[datetime, Meta(tz=True)]
    end: Annotated[datetime, Meta(tz=True)]
    speech_s: float
    unscored_s: Mapping[Reason, float]
    score: Points | None
    severity: str | None
    probabilities: Mapping[str, float] | None
    reason: Reason | None
    session: str | None
    label: str | None
    speaker: Literal["enrolled", "unverified"] = "unverified"
    kinds: dict[SpeechKind, Share] = {}  # The scored speech, split.
    course: list[Stretch] = []  # Of a session.
    timed_out: bool = False  # A session that ran until the limit, with nobody to end it.
