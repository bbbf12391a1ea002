"""Messages about speech: each hop, and each minute or session."""

from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

from voxgauge.measures import VoiceMeasures, with_fields
from voxgauge.messages.base import Message, Points
from voxgauge.results import Method, Pulse, Reason, Share, Side, SpeechKind, Stretch, TaskFields

Interruption = Literal["mute", "microphone", "setup", "shutdown", "crash"]
Ending = Literal["stop", "start", "duration", "finished", "silence", "limit", "input", Interruption]

if TYPE_CHECKING:

    class Measured(Message, VoiceMeasures, frozen=True, kw_only=True): ...

    class _Pulsed(Message, Pulse, frozen=True, kw_only=True): ...

else:
    Measured, _Pulsed = with_fields(Message, VoiceMeasures), with_fields(Message, Pulse)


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


class Voice(_Pulsed, frozen=True, kw_only=True):
    """A tenth of a second of a task."""

    session: str


if TYPE_CHECKING:

    class _Concluded(Rated, TaskFields, frozen=True, kw_only=True): ...

else:
    _Concluded = with_fields(Rated, TaskFields)


class Summary(_Concluded, frozen=True, kw_only=True):
    """A minute with speech, or a session. Either `score` or `reason` is set."""

    id: str
    seq: int = 0  # Given by the store.
    revision: int = 0  # Given by the store. Of two with one id, the higher stands.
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
    reason: Literal[Reason, "cut_short"] | None
    session: str | None
    label: str | None
    speaker: Literal["enrolled", "unverified"] = "unverified"
    kinds: dict[SpeechKind, Share] = {}  # The scored speech, split.
    course: list[Stretch] = []  # Of a session.
    timed_out: bool = False  # A session that ran until the limit, with nobody to end it.
    ended_by: Ending | None = None
    cut_short: bool = False  # A session that was interrupted, or that missed some of its audio.
    prompt: str | None = None
    # The rest are a hearing model's.
    method: Method | None = None
    mbstoi: float | None = None
    hasqi: float | None = None
    dead_ear: Side | None = None
    target: Literal["louder"] | None = None
    delay_ms: float | None = None
    drift_ppm: float | None = None
    gain_db: float | None = None
    reference: str | None = None
    sentence: str | None = None
    snr: float | None = None


class SessionResult(Summary, frozen=True, kw_only=True):
    """The session that ended last. It does not wait for the store, so its `seq` may be 0."""


class LatestSummary(Summary, frozen=True, kw_only=True):
    """The newest stored summary, for a subscriber that comes late."""
