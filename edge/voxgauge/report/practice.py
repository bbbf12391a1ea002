"""Homework done against homework set, and the sounds that fail, over a range's last weeks."""

from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path

from msgspec import Struct

from voxgauge.messages.practice import FailingSound, HomeworkDay, StepDone, Unit
from voxgauge.practice import PlanBook, SoundReport, failing_sounds, homework
from voxgauge.store import queries
from voxgauge.store.database import snapshot
from voxgauge.store.device_values import zone

_HOMEWORK_DAYS = 28
_SOUND_DAYS = 56


class StepTotal(Struct, frozen=True, kw_only=True):
    title: str
    unit: Unit
    set: int
    done: int
    days_set: int
    days_done: int  # In full.


class Practice(Struct, frozen=True, kw_only=True):
    days: list[HomeworkDay]  # Without rest days.
    steps: list[StepTotal]
    sounds: SoundReport
    sounds_since: date

    @property
    def share_done(self) -> float:
        return sum(each.share_done or 0 for each in self.days) / len(self.days)

    @property
    def failing(self) -> list[FailingSound]:
        return [*self.sounds.contrasts, *self.sounds.sounds]


def read_practice(folder: Path, model: str, first: date, last: date, today: date) -> Practice:
    sounds_since = max(first, last - timedelta(_SOUND_DAYS - 1))
    with snapshot(folder) as database:
        summaries = queries.counted_summaries(database, model, sounds_since, last)
        own_zone = zone(database)
    since = max(first, last - timedelta(_HOMEWORK_DAYS - 1))
    days = [
        each
        for each in homework(PlanBook.load(folder), summaries, since, last, own_zone)
        # Today is not over, so it cannot have been missed.
        if each.steps and (each.share_done or each.day < today)
    ]
    if all(each.shipped and not _exercised(each) for each in days):
        days = []  # Nobody set this plan, and nobody follows it.
    steps: defaultdict[tuple[str, Unit], list[StepDone]] = defaultdict(list)
    for step in (step for each in days for step in each.steps):
        steps[step.title, step.unit].append(step)
    return Practice(
        days=days,
        steps=[_total(same) for same in steps.values()],
        sounds=failing_sounds(each.sounds for each in summaries if each.sounds),
        sounds_since=sounds_since,
    )


def _exercised(day: HomeworkDay) -> bool:
    return any(step.done for step in day.steps if step.task != "speech")


def _total(steps: list[StepDone]) -> StepTotal:
    return StepTotal(
        title=steps[0].title,
        unit=steps[0].unit,
        set=sum(step.set for step in steps),
        done=sum(step.done for step in steps),
        days_set=len(steps),
        days_done=sum(step.done == step.set for step in steps),
    )
