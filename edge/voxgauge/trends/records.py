"""What `History` returns. `msgspec.json.encode` turns any of it into JSON, with no NaN."""

from datetime import date, datetime

from msgspec import Struct

from voxgauge.messages import Basis, Direction, Trend
from voxgauge.results import Share, SpeechKind, Stretch

Interval = tuple[float, float]  # 95%.


class Span(Struct, frozen=True, kw_only=True):
    """A day, or a week that starts on Monday."""

    start: date
    speech_s: float  # Scored and counted.
    scores: dict[str, Share]  # By series name. Different series cannot be compared.
    left_out_s: dict[str, float]  # By reason.
    measures: dict[str, float | None]
    sessions: int


class Baseline(Struct, frozen=True, kw_only=True):
    score: float
    interval: Interval
    first_day: date
    last_day: date


class Point(Struct, frozen=True, kw_only=True):
    """A counted day, and the verdict as it stood on that day."""

    day: date
    score: float
    speech_s: float
    direction: Direction = "insufficient_data"
    recent: float | None = None
    interval: Interval | None = None
    change: float | None = None
    threshold: float | None = None
    days_needed: int = 0


class Series(Struct, frozen=True, kw_only=True):
    """One kind of speech in one setting, against its own baseline."""

    name: str  # Such as `practice/words`.
    basis: Basis
    speech_kind: SpeechKind
    baseline: Baseline | None
    points: list[Point]


class Period(Struct, frozen=True, kw_only=True):
    """The speech that shares a model version, a microphone and a reset, and so its baselines."""

    model: str
    model_version: str
    microphone: str
    reset_at: datetime | None
    trend: Trend  # As it stood on the period's last day in the range.
    series: list[Series]
    days: list[Span]
    weeks: list[Span]
    total: Span


class Sitting(Struct, frozen=True, kw_only=True):
    """A session, or one day's part of a recording."""

    start: datetime  # In the user's zone.
    duration_s: float
    label: str | None
    microphone: str
    model_version: str
    counted: bool
    score: float | None
    speech_s: float
    kinds: dict[SpeechKind, Share]
    unscored_s: dict[str, float]
    measures: dict[str, float | None]
    course: list[Stretch]
    late_change: float | None  # From the first third of its speech to the last, like with like.


class Fatigue(Struct, frozen=True, kw_only=True):
    """The mean `late_change` of several sittings. Below zero, speech fades as they go on."""

    change: float
    interval: Interval
    sittings: int


class About(Struct, frozen=True, kw_only=True):
    time_zone: str
    simulated: bool
    models: list[str]  # The one shown by default comes first.
