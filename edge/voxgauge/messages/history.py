"""Messages that are read back from the history."""

import datetime
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from voxgauge.messages.base import Message, Points
from voxgauge.messages.commands import CommandId
from voxgauge.messages.practice import HomeworkDay, Plan, Step
from voxgauge.messages.scores import Summary
from voxgauge.results import Task


class TaskDay(Struct, frozen=True, kw_only=True):
    """One task's part of a day."""

    score: Points | None
    speech_s: float
    sessions: int
    measures: Mapping[str, float | None]


class Day(Message, frozen=True, kw_only=True):
    """The latest day on which speech counted. Its score is that of the task with most speech."""

    model: str
    date: datetime.date
    task: Task
    score: Points | None
    speech_s: float
    sessions: int
    tasks: Mapping[Task, TaskDay]


class Practice(Message, frozen=True, kw_only=True):
    """The plan, today's steps, and what has been done of them."""

    plan: Plan
    steps: tuple[Step, ...]
    homework: HomeworkDay
    # The share done on each of up to seven days that end today. None on a rest day.
    week: tuple[float | None, ...] = ()


class ListedSession(Struct, frozen=True, kw_only=True):
    """A session, a recording or a trial."""

    id: str  # What `remove` takes.
    kind: Literal["session", "recording", "trial"]
    name: str | None  # Its label. A file's name is often the user's, so it is not sent.
    timed: bool  # If not, only its date is known.
    counted: bool
    not_counted: str | None
    comparison: str | None
    duration_s: float
    score: Points | None
    speech_s: float
    summary: Summary  # A recording has one for each minute, and this is the first.


class SessionList(Message, frozen=True, kw_only=True):
    """One page of the answer to `list_sessions`, the newest first."""

    id: CommandId | None
    page: int
    pages: int
    sessions: list[ListedSession]
    comparisons: Mapping[str, int] = {}  # The number of trials under each name, on page 1.


class ReferenceList(Message, frozen=True, kw_only=True):
    """The clean sentences that `start` may name."""

    id: CommandId | None
    names: list[str] | None  # None without a `reference_dir`.
