"""What `History` returns. `msgspec.json.encode` turns any of it into JSON, with no NaN."""

from datetime import date, datetime

from msgspec import Struct
from msgspec.structs import replace

from voxgauge.measures import Task
from voxgauge.messages.trend import Basis, Difference, Direction, Doubt, Movement, Trend
from voxgauge.results import Share, SpeechKind, Stretch

Interval = tuple[float, float]  # 95%.


class Span(Struct, frozen=True, kw_only=True, gc=False):
    """One task on a day, or in a week that starts on Monday."""

    start: date
    task: Task
    speech_s: float  # Scored and counted.
    exercise_s: float  # Of vowels, glides or syllables, which count as practice and get no score.
    scores: dict[str, Share]  # By series name. Different series cannot be compared.
    left_out_s: dict[str, float]  # By reason.
    measures: dict[str, float | None]
    sessions: int

    @property
    def practised_s(self) -> float:
        """Vowels held with no task declared are practice too, though they are left unscored."""
        held_s = self.left_out_s.get("no_speech", 0) if self.measures["longest_vowel_s"] else 0
        return self.speech_s + self.exercise_s + held_s


class Baseline(Struct, frozen=True, kw_only=True):
    score: float
    interval: Interval
    first_day: date
    last_day: date


class Point(Struct, frozen=True, gc=False):
    """A counted day, and the verdict as it stood on that day."""

    day: date
    score: float
    speech_s: float
    direction: Direction | Movement = "insufficient_data"
    recent: float | None = None
    interval: Interval | None = None
    change: float | None = None
    threshold: float | None = None
    days_needed: int = 0


class Standing(Struct, frozen=True, kw_only=True):
    """A series' verdict after the latest speech of its task, counted or not."""

    direction: Direction | Movement
    doubt: Doubt | None
    recent_since: date
    recent_days: int
    lapses_after: date
    change_interval: Interval | None
    since_first: Difference | None
    since_last: Difference | None
    per_month: Difference | None
    left_out: tuple[float, float] | None  # Shares of the speech at first and now, if it has grown.

    def on(self, day: date) -> "Standing":
        """A change that was found stays found, but old speech cannot say that all is steady."""
        if day > self.lapses_after and self.direction == "stable":
            return replace(self, direction="insufficient_data", doubt="old_data")
        return self


class Series(Struct, frozen=True, kw_only=True):
    """One kind of speech, or one measure, in one task and setting, against its own baseline.

    For a measure, every `score` is in that measure's unit.
    """

    name: str  # Such as `practice/words` or `practice/cpps_db`. Each task has its own.
    task: Task
    basis: Basis
    speech_kind: SpeechKind | None  # Of clarity.
    measure: str | None  # None for clarity.
    baseline: Baseline | None
    points: list[Point]
    standing: Standing


class Period(Struct, frozen=True, kw_only=True):
    """The speech that shares a model version, a microphone and a reset, and so its baselines."""

    model: str
    model_version: str
    microphone: str
    reset_at: datetime | None
    trend: Trend  # As it stood on the period's last day in the range.
    series: list[Series]  # Of clarity.
    measures: list[Series]
    days: list[Span]
    weeks: list[Span]
    # The seconds and sessions are of every task. The scores and measures are of `speech` alone.
    total: Span


class Review(Struct, frozen=True, kw_only=True):
    trend: Trend
    reset_at: datetime | None  # Of the baseline that the trend belongs to.
    periods: list[Period]


class Sitting(Struct, frozen=True, kw_only=True):
    """A session, a recording or a trial."""

    id: str
    kind: str
    task: Task
    start: datetime  # In the user's zone.
    timed: bool  # False if only the date is known.
    duration_s: float
    label: str | None  # Or the file's name.
    microphone: str
    model_version: str
    counted: bool
    not_counted: str | None  # Why.
    score: float | None
    reason: str | None  # Why there is no score.
    speech_s: float
    kinds: dict[SpeechKind, Share]
    unscored_s: dict[str, float]
    measures: dict[str, float | None]
    hearing: dict[str, float | str | None]  # Both ears and the conditions. Empty for other models.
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
    name: str | None  # Whose history it is.
