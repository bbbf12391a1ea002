"""What it takes for a change to be called, for clarity and for each other measure."""

from msgspec import Struct
from msgspec.structs import replace

from voxgauge.measures import SPOKEN_TASKS, Measure, Task


class Rule(Struct, frozen=True, kw_only=True):
    usual_spread: float  # The deviation between a usual person's days, until their own is known.
    smallest_change: float
    relative: bool = False  # Those two are shares of the baseline.
    half_weight_s: float = 10.0  # With this much speech, luck adds as much variance as the day.
    loose_spread: float = 0.0  # The deviation if the set-up changes from one recording to the next.
    # The normal deviations that a change must pass, for daily, weekly and monthly recordings.
    # Each day and each measure gives chance another try, and trend_simulation.py adds them up.
    strictness: tuple[float, float, float] = (4.6, 4.9, 5.2)


CLARITY = Rule(
    usual_spread=3.1, smallest_change=6.0, half_weight_s=20.0, strictness=(3.6, 3.8, 3.15)
)
_LEVEL = Rule(usual_spread=1.3, smallest_change=3.0, half_weight_s=3.0)
_BY_UNIT = {
    "dBFS": replace(_LEVEL, loose_spread=7.5),
    "dB SPL": _LEVEL,
    "dB": Rule(usual_spread=1.0, smallest_change=1.5),
    "%": Rule(usual_spread=3.0, smallest_change=5.0),
    "s": Rule(usual_spread=0.15, smallest_change=0.2, relative=True),
}
_ANY_OTHER = Rule(usual_spread=0.1, smallest_change=0.15, relative=True)
# One good vowel or run of syllables says nearly all that a day can.
_EXERCISE_HALF_WEIGHT_S = 1.0


def rule_for(measure: Measure, task: Task) -> Rule:
    rule = _BY_UNIT.get(measure.unit, _ANY_OTHER)
    return rule if task in SPOKEN_TASKS else replace(rule, half_weight_s=_EXERCISE_HALF_WEIGHT_S)
