"""What was done on each day, against what its plan set."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from functools import lru_cache

from voxgauge.messages import Summary
from voxgauge.messages.practice import HomeworkDay, Plan, Step, StepDone
from voxgauge.practice.plan import SHIPPED_PLAN
from voxgauge.practice.plan_book import PlanBook
from voxgauge.practice.steps import steps_for

_Words = tuple[str, ...]
# With these reasons a session was not the user's go at the task.
_NOT_THE_TASK = ("other_speaker", "two_voices", "off_prompt")


def homework(
    book: PlanBook, summaries: Iterable[Summary], first: date, last: date, zone: tzinfo
) -> list[HomeworkDay]:
    """Each day, under the plan in force at its end.

    Nobody asked for the shipped plan, so its days begin with the first exercise, or on `last`.
    """
    sessions: dict[date, dict[str, Summary]] = defaultdict(dict)
    for summary in summaries:
        if summary.kind == "session" and summary.reason not in _NOT_THE_TASK:
            of_day = sessions[summary.start.astimezone(zone).date()]
            # Each model has its own summary of a session.
            key = summary.session or summary.id
            of_day[key] = max(of_day.get(key, summary), summary, key=_amount)
    exercised = [
        day
        for day, held in sessions.items()
        if any(each.task != "speech" for each in held.values())
    ]
    begun = min([*exercised, last])
    days = []
    for day in (first + timedelta(offset) for offset in range((last - first).days + 1)):
        plan = book.before(datetime.combine(day + timedelta(1), time(), zone))
        if plan and (plan != SHIPPED_PLAN or day >= begun):
            days.append(_day(plan, day, list(sessions[day].values())))
    return days


def _amount(summary: Summary) -> float:
    """In the unit of its task's steps."""
    match summary.task:
        case "speech":
            return summary.speech_s
        case "reading":
            return summary.sounds_recognised is not None
        case "syllables":  # Its repetitions are syllables, and a plan counts runs of them.
            return len(summary.takes or ())
        case _:
            return summary.repetitions or 0


def _day(plan: Plan, day: date, sessions: Sequence[Summary]) -> HomeworkDay:
    steps = steps_for(plan, day)
    amounts: dict[str, float] = defaultdict(float)
    read: Counter[_Words] = Counter()
    for session in sessions:
        amounts[session.task] += _amount(session)
        if session.task == "reading" and _amount(session):
            read[tuple(word.word.lower() for word in session.words or ())] += 1
    unread = [_take_read(step, read) for step in steps]
    other_readings = read.total()
    results = []
    for asked, step, prompts in zip(plan.steps, steps, unread, strict=False):
        if step.task == "reading":
            # A step that asks for any sentences is also met by others than the day's.
            others = min(other_readings, len(prompts)) if asked.library == "sentences" else 0
            other_readings -= others
            done = step.count - len(prompts) + others
        else:
            done = min(step.count, int(amounts[step.task]))
            amounts[step.task] -= done
        results.append(
            StepDone(
                task=step.task,
                title=step.title,
                unit=step.unit,
                set=step.count,
                done=done,
                next_prompt=prompts[0] if prompts and done < step.count else None,
            )
        )
    shares = [result.done / result.set for result in results]
    return HomeworkDay(
        day=day,
        shipped=plan == SHIPPED_PLAN,
        steps=tuple(results),
        share_done=sum(shares) / len(shares) if shares else None,
        complete=all(share == 1 for share in shares),
    )


def _take_read(step: Step, read: Counter[_Words]) -> list[str]:
    """The step's prompts that are still to do. The others are taken out of `read`."""
    if step.task != "reading" or not read:
        return list(step.prompts)
    unread = []
    for prompt in step.prompts:
        if read[words := _words(prompt)]:
            read[words] -= 1
        else:
            unread.append(prompt)
    return unread


@lru_cache(maxsize=1024)
def _words(prompt: str) -> _Words:
    from voxgauge.tasks.reading.prompt import split_words  # Not loaded until something is read.

    return tuple(word.lower() for word in split_words(prompt))
