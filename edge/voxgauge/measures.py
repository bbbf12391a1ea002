"""Every measure, declared once. Messages, the store, reports and the fleet follow from this."""

import math
from collections.abc import Iterable
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, cast, get_args, get_type_hints

from msgspec import Struct, defstruct
from msgspec.structs import fields

Task = Literal["speech", "reading", "vowel", "glide", "syllables"]
TASKS: tuple[Task, ...] = get_args(Task)
# The tasks that get a clarity score.
SPOKEN_TASKS: tuple[Task, ...] = ("speech", "reading")
# `mean` and `power` weigh each part by its seconds; `power` averages decibels as energy.
Pooling = Literal["mean", "power", "max", "min", "sum"]

_Base = TypeVar("_Base", bound=Struct)


class Measure(NamedTuple):
    label: str
    unit: str
    pooling: Pooling
    tasks: tuple[Task, ...] = TASKS
    decimals: int = 0
    # Only a measure with a better direction gets a verdict. `either` reports change, unjudged.
    better: Literal["higher", "lower", "either"] | None = None
    # A word drill is mostly pause, so in one this would follow the exercise and not the speaker.
    connected_only: bool = False

    @property
    def verdict(self) -> bool:
        return self.better is not None


class VoiceMeasures(Struct, frozen=True, kw_only=True):
    """What is measured as speech comes. Each is None where there was too little of the voice."""

    level_dbfs: Annotated[
        float | None, Measure("Recorded level", "dBFS", "power", better="higher")
    ] = None
    # None until the microphone is calibrated.
    level_db_spl: Annotated[
        float | None, Measure("Loudness", "dB SPL", "power", better="higher")
    ] = None
    snr_db: Annotated[float | None, Measure("Voice over noise", "dB", "mean")] = None
    pitch_hz: Annotated[float | None, Measure("Median pitch", "Hz", "mean")] = None
    # From the 5th percentile to the 95th.
    pitch_range_semitones: Annotated[
        float | None,
        Measure("Pitch range", "semitones", "mean", SPOKEN_TASKS, 1, connected_only=True),
    ] = None
    # Pauses left out. Slowing down is a therapy, so neither direction is the better one.
    syllables_per_s: Annotated[
        float | None,
        Measure("Speaking rate", "syllables/s", "mean", SPOKEN_TASKS, 1, "either", True),
    ] = None
    # Pauses of 0.25 to 2 s, over pauses and speech.
    pause_share: Annotated[
        float | None,
        Measure("Pauses", "share of time", "mean", SPOKEN_TASKS, 2, connected_only=True),
    ] = None
    # None unless a vowel was held.
    longest_vowel_s: Annotated[
        float | None, Measure("Longest held vowel", "s", "max", ("speech", "vowel"), 1, "higher")
    ] = None


class Measures(VoiceMeasures, frozen=True, kw_only=True):
    """Adds what a task measures. Each is None in the other tasks."""

    sounds_recognised: Annotated[
        float | None, Measure("Sounds recognised", "%", "mean", ("reading",), 0, "higher")
    ] = None
    words_per_minute: Annotated[
        float | None, Measure("Reading rate", "words/min", "mean", ("reading",), 0, "either", True)
    ] = None
    repetitions: Annotated[
        int | None, Measure("Repetitions", "", "sum", ("vowel", "glide", "syllables"))
    ] = None
    cpps_db: Annotated[
        float | None, Measure("Voice quality (CPPS)", "dB", "mean", ("vowel",), 1, "higher")
    ] = None
    hnr_db: Annotated[
        float | None, Measure("Harmonics over noise", "dB", "mean", ("vowel",), 1)
    ] = None
    pitch_low_hz: Annotated[float | None, Measure("Lowest pitch", "Hz", "min", ("glide",))] = None
    pitch_high_hz: Annotated[float | None, Measure("Highest pitch", "Hz", "max", ("glide",))] = None
    # Pauses included.
    repetitions_per_s: Annotated[
        float | None, Measure("Syllable rate", "syllables/s", "mean", ("syllables",), 1, "higher")
    ] = None
    # The deviation of the time from one syllable to the next, over its mean.
    repetition_cv: Annotated[
        float | None, Measure("Unevenness of rhythm", "", "mean", ("syllables",), 2)
    ] = None


MEASURES: dict[str, Measure] = {
    name: get_args(hint)[1] for name, hint in get_type_hints(Measures, include_extras=True).items()
}


def measures_of(task: Task) -> dict[str, Measure]:
    return {name: measure for name, measure in MEASURES.items() if task in measure.tasks}


class Part(NamedTuple):
    """A measure's value over some seconds of voice."""

    value: float
    seconds: float


def pool(name: str, parts: Iterable[tuple[float, float]]) -> Part | None:
    """The one way that a measure adds up, or None without any seconds.

    The answer can be pooled again: hops into a summary, summaries into a day, days into a week.
    """
    heard = [(value, seconds) for value, seconds in parts if seconds > 0]
    if not heard:
        return None
    total_s = sum(seconds for _, seconds in heard)
    match MEASURES[name].pooling:
        case "mean":
            pooled = sum(value * seconds for value, seconds in heard) / total_s
        case "power":
            energy = sum(10 ** (value / 10) * seconds for value, seconds in heard)
            pooled = 10 * math.log10(energy / total_s)
        case "max":
            pooled = max(value for value, _ in heard)
        case "min":
            pooled = min(value for value, _ in heard)
        case "sum":
            pooled = sum(value for value, _ in heard)
    return Part(pooled, total_s)


def add_part(parts: dict[str, Part], name: str, value: float | None, seconds: float) -> None:
    """Pool one more value into running totals."""
    if value is not None:
        earlier = [parts[name]] if name in parts else []
        if pooled := pool(name, [*earlier, (value, seconds)]):
            parts[name] = pooled


def with_fields(base: type[_Base], more: type[Struct]) -> type[_Base]:
    """`base` with the fields of `more`, since a Struct cannot inherit fields from two others."""
    added: list[Any] = [(field.name, field.type, field.default) for field in fields(more)]
    name = f"{base.__name__}With{more.__name__}"
    return cast("type[_Base]", defstruct(name, added, bases=(base,), frozen=True, kw_only=True))
