"""What a plan asks for on one day."""

import math
from collections import Counter
from datetime import date, timedelta

from voxgauge.messages.practice import WEEKDAYS, Plan, PlanStep, Step, Unit
from voxgauge.practice.library import prompts_of, sentence_sets

_WORDING = {
    "vowel": ("Hold “ah”", "Breathe in, then hold “ah” for as long as is comfortable."),
    "glide": ("Slide your voice", "Say “ah”, and slide from your lowest note to your highest."),
    "syllables": ("Repeat “{}”", "Repeat “{}” quickly and evenly, on one breath."),
    "reading": ("Read aloud", "Read this aloud, clearly and at your own pace."),
    "sentences": ("Read sentences", "Read this sentence aloud, clearly and at your own pace."),
    "pairs": ("Say word pairs", "Say both words, and make the difference clear."),
    "speech": ("Talk freely", "Talk about anything you like, such as your day."),
}
_UNITS: dict[str, Unit] = {"reading": "prompts", "speech": "seconds"}


def steps_for(plan: Plan, day: date) -> list[Step]:
    """Empty on a rest day. The same plan and day always give the same prompts."""
    if WEEKDAYS[day.weekday()] not in plan.days:
        return []
    turn = _practice_days_before(plan, day)
    daily: Counter[str | None] = Counter()
    for step in plan.steps:
        daily[step.library] += _reserved(step)
    taken: Counter[str | None] = Counter()
    steps = []
    for step in plan.steps:
        count = step.count or step.seconds or 0
        prompts = step.prompts
        if step.library:
            first = turn * daily[step.library] + taken[step.library]
            prompts = _in_rotation(prompts_of(step.library), first, count)
            taken[step.library] += _reserved(step)
        elif step.task == "reading":
            first = turn * count if count < len(prompts) else 0
            prompts = _in_rotation(prompts, first, count)
        title, instruction = (text.format(*prompts[:1]) for text in _WORDING[_kind(step)])
        steps.append(
            Step(
                task=step.task,
                title=step.title or title,
                instruction=step.instruction or instruction,
                unit=_UNITS.get(step.task, "repetitions"),
                count=count,
                prompts=prompts,
            )
        )
    return steps


def _kind(step: PlanStep) -> str:
    if step.library is None:
        return step.task
    return "sentences" if step.library == "sentences" else "pairs"


def _reserved(step: PlanStep) -> int:
    """Sentences are matched by the set, so a step begins at the start of one."""
    size = len(sentence_sets()[0]) if step.library == "sentences" else 1
    return math.ceil((step.count or 0) / size) * size


def _practice_days_before(plan: Plan, day: date) -> int:
    """Rest days are not counted, so that they skip no prompts."""
    monday = day - timedelta(day.weekday())
    this_week = sum(name in plan.days for name in WEEKDAYS[: day.weekday()])
    return monday.toordinal() // 7 * len(plan.days) + this_week


def _in_rotation(prompts: tuple[str, ...], first: int, count: int) -> tuple[str, ...]:
    return tuple(prompts[(first + place) % len(prompts)] for place in range(count))
