"""The plan that a therapist sets, the day's steps, and what was done of them."""

from voxgauge.practice.failing_sounds import SoundReport, failing_sounds
from voxgauge.practice.homework import homework
from voxgauge.practice.plan import SHIPPED_PLAN, parse_plan, read_plan
from voxgauge.practice.plan_book import PlanBook
from voxgauge.practice.plan_text import plan_yaml
from voxgauge.practice.steps import steps_for

__all__ = [
    "SHIPPED_PLAN",
    "PlanBook",
    "SoundReport",
    "failing_sounds",
    "homework",
    "parse_plan",
    "plan_yaml",
    "read_plan",
    "steps_for",
]
