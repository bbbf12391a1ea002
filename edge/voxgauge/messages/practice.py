"""What a therapist set, what was done of it, and which sounds were not understood."""

from datetime import date
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from voxgauge.measures import Task

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)
# The shipped prompts: sentences, every minimal pair, or the pairs of one contrast.
Library = Literal[
    "sentences", "minimal_pairs", "voicing", "place", "manner", "final_consonants", "vowels"
]
Unit = Literal["repetitions", "prompts", "seconds"]


class PlanStep(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One exercise, as the therapist set it."""

    task: Task
    title: Annotated[str, Meta(max_length=80)] | None = None
    instruction: Annotated[str, Meta(max_length=300)] | None = None
    count: Annotated[int, Meta(ge=1, le=200)] | None = None  # Of every task but `speech`.
    seconds: Annotated[int, Meta(ge=5, le=3600)] | None = None  # Of `speech`.
    library: Library | None = None
    prompts: Annotated[tuple[str, ...], Meta(max_length=500)] = ()


class Plan(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    name: Annotated[str, Meta(max_length=80)] | None = None
    days: tuple[Weekday, ...] = WEEKDAYS
    loudness_db_spl: Annotated[float, Meta(ge=45, le=95)] = 70.0
    # For a microphone that is not calibrated, which otherwise has no target.
    loudness_dbfs: Annotated[float, Meta(ge=-55, le=-5)] | None = None
    steps: Annotated[tuple[PlanStep, ...], Meta(min_length=1, max_length=30)]


class Step(Struct, frozen=True, kw_only=True):
    """One exercise, as the person meets it on one day."""

    task: Task
    title: str
    instruction: str
    unit: Unit
    count: int
    prompts: tuple[str, ...] = ()  # `count` of them for `reading`, and one for `syllables`.


class StepDone(Struct, frozen=True, kw_only=True):
    task: Task
    title: str
    unit: Unit
    set: int
    done: int  # At most `set`.
    next_prompt: str | None = None  # None once the step is done, or if it has no prompts.


class HomeworkDay(Struct, frozen=True, kw_only=True):
    day: date
    shipped: bool  # Nobody set this plan.
    steps: tuple[StepDone, ...]  # Empty on a rest day.
    share_done: Annotated[float, Meta(ge=0, le=1)] | None  # Each step weighs the same.
    complete: bool


class FailingSound(Struct, frozen=True, kw_only=True):
    key: str  # As in a reading's `sounds`.
    name: str
    failed: int
    asked: int
    typical_share: float  # How often the recogniser misses it in typical speech.
    heard_as: str | None = None  # What most of the failures were, if they were mostly one thing.
