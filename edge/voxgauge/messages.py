"""What goes over MQTT. `messages.schema.json` is generated from these classes."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from voxgauge.errors import SettingsError
from voxgauge.results import Reason, Share, SpeechKind, Stretch
from voxgauge.sources import MicrophoneState
from voxgauge.voice.calibration import HIGHEST_DB_SPL, LOWEST_DB_SPL

Points = Annotated[float, Meta(ge=0, le=100)]
SetupTask = Literal["enroll", "calibrate"]
SetupState = Literal["idle", "listening", "needs_reading", "done", "failed"]
Action = Literal[
    "start",
    "stop",
    "mute",
    "unmute",
    "resend",
    "reset_baseline",
    "enroll",
    "calibrate",
    "meter_reading",
    "cancel",
    "forget_voice",
    "forget_calibration",
]
# Sessions and recordings, or the enrolled voice at any other time.
Basis = Literal["practice", "everyday"]
Direction = Literal["improving", "stable", "declining", "insufficient_data"]
CommandId = Annotated[str, Meta(max_length=128)] | int
LONGEST_SESSION_S = 86_400


class Message(Struct, frozen=True, kw_only=True):
    schema: Literal[1] = 1
    device: str = ""  # Filled in when the message is published.
    time: Annotated[datetime, Meta(tz=True)]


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


class SessionState(Message, frozen=True, kw_only=True):
    """The answer to a command. It has no `action` when the monitor changed state by itself."""

    id: CommandId | None
    action: Action | None
    state: Literal["idle", "active", "muted"]
    session: str | None
    label: str | None  # In the answer to `stop`, that of the session that it ended.
    started: Annotated[datetime, Meta(tz=True)] | None = None  # When the session began.
    offset_s: float
    hearing_loss: str | None = None  # What hearing models assume from here on.
    full_scale_db_spl: float | None = None


class Setup(Message, frozen=True, kw_only=True):
    """What the device knows of its user and microphone, and how its latest task is going."""

    task: SetupTask | None
    state: SetupState
    progress: Annotated[float, Meta(ge=0, le=1)]
    problem: str | None  # Why the latest sound is of no use, or why the task failed.
    enrolled_at: datetime | None
    calibrated_at: datetime | None  # Of the microphone in use.


class Health(Message, frozen=True, kw_only=True):
    """The state of the device. Totals count from the start of the process."""

    source: str
    microphone: MicrophoneState
    muted: bool
    lag_s: float
    dropped_s: float
    unscored_s: Mapping[Reason, float]
    outbox_depth: int
    store_id: str  # Changes when `seq` starts again.
    first_seq: int  # Of the oldest summary held, or `last_seq` + 1 if there is none.
    last_seq: int
    store_error: str | None
    clock_synced: bool | None
    backend: str
    versions: Mapping[str, str]
    models: Mapping[str, str]


class Command(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A request to the monitor."""

    action: Action
    id: CommandId | None = None
    label: Annotated[str, Meta(max_length=200)] | None = None
    duration_s: Annotated[float, Meta(gt=0, le=LONGEST_SESSION_S)] | None = None
    hearing_loss: Any = None  # Describes a listener, so models that rate the speaker ignore it.
    from_seq: Annotated[int, Meta(ge=0, le=2**53)] | None = None
    db_spl: Annotated[float, Meta(ge=LOWEST_DB_SPL, le=HIGHEST_DB_SPL)] | None = None
    steady: bool = False  # Calibrate on a tone or noise, not on a voice.
    schema: Literal[1] = 1
    device: str | None = None  # These two are in every payload, and ignored in a command.
    time: str | None = None

    def __post_init__(self) -> None:
        if self.action == "resend" and self.from_seq is None:
            raise ValueError("resend needs from_seq")
        if self.action == "meter_reading" and self.db_spl is None:
            raise ValueError("meter_reading needs db_spl")
        if self.hearing_loss is not None:
            from voxgauge.hearing import HearingLoss  # A collector has no use for its networks.

            try:
                HearingLoss.parse(self.hearing_loss)
            except SettingsError as error:
                raise ValueError(str(error)) from error


def encode(message: Message, device: str | None) -> bytes:
    """As it is published."""
    return msgspec.json.encode(rounded(msgspec.to_builtins(message)) | {"device": device})


def rounded(value: Any) -> Any:
    """Plain data with its floats cut to three decimals, which is past any measure's precision."""
    if isinstance(value, float):
        return round(value, 3)
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [rounded(item) for item in value]
    return value
