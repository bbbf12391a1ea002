"""What the pages call things, and how they write numbers."""

from datetime import date

from voxgauge.measures import MEASURES, SPOKEN_TASKS, Task
from voxgauge.measures import TASKS as ALL_TASKS
from voxgauge.messages.trend import MeasureTrend, Trend
from voxgauge.trends import Series, Sitting

TASKS: dict[Task, str] = {
    "speech": "Free speech",
    "reading": "Reading",
    "vowel": "Held vowels",
    "glide": "Pitch glides",
    "syllables": "Repeated syllables",
}
DIRECTIONS = {
    "improving": "▲ Improving",
    "declining": "▼ Declining",
    "rising": "▲ Rising",
    "falling": "▼ Falling",
    "stable": "● Stable",
    "insufficient_data": "○ Too little to tell",
}
# Said in place of "Too little to tell".
_DOUBTS = {
    "unconfirmed": "○ Not yet confirmed",
    "speech_left_out": "○ Too much left out to tell",
    "old_data": "○ No recent speech",
}
LEFT_OUT = {
    "too_noisy": "The room was too noisy",
    "clipped": "Too loud for the microphone",
    "too_short": "Too short to judge",
    "no_speech": "Not words, such as a held vowel",
    "other_speaker": "Someone else's voice",
    "two_voices": "Two voices",
    "off_prompt": "Not the words of the prompt",
    "unverified": "Outside a session, and not known to be the user",
    "forgotten_session": "In a session that nobody ended",
    "unfamiliar_voice": "An unfamiliar voice, heard on one day only",
    "overlap": "Already counted from another recording",
    "cut_short": "Cut short",
}
UNFAMILIAR_VOICE = "It does not sound like the voice heard before."
# What to do when much more speech is left out than at first.
REMEDIES = {
    "other_speaker": "If that is the user, their voice or the room has changed: enrol again.",
    "unfamiliar_voice": "If that is the user, it will count once the change is heard again.",
    "two_voices": "Practise where nobody else is talking.",
    "too_noisy": "The room may be louder, or the voice weaker.",
    "clipped": "Turn the microphone's gain down, and calibrate again.",
    "too_short": "The speech may have become more halting.",
    "off_prompt": "The prompts may be too hard to read, or the speech too unclear to follow.",
}


def verdict(direction: str, doubt: str | None = None) -> str:
    return _DOUBTS.get(doubt or "", DIRECTIONS[direction])


def tone(direction: str, measure: str | None = None) -> str:
    """The class that colours a verdict. A change in a measure is not always good or bad."""
    if measure is None or direction not in ("rising", "falling"):
        return direction
    good = {"higher": "rising", "lower": "falling"}.get(MEASURES[measure].better or "")
    return "changed" if good is None else "improving" if direction == good else "declining"


def setting(source: Series | Trend | MeasureTrend) -> str:
    if source.basis == "everyday":
        return "everyday speech"
    return "practice" if source.task in ("speech", None) else TASKS[source.task].lower()


def speech(source: Series | Trend) -> str:
    """Such as `single words in reading`."""
    kind = "single words" if source.speech_kind == "words" else "sentences"
    return f"{kind} in {setting(source)}"


def title(series: Series) -> str:
    return measure_title(series) if series.measure else speech(series).capitalize()


def measure_title(source: Series | MeasureTrend) -> str:
    """The task is named unless the measure is plainly that task's own."""
    measure = MEASURES[str(source.measure)]
    own = measure.tasks[-1] == source.task and measure.tasks not in (ALL_TASKS, SPOKEN_TASKS)
    return measure.label if own else f"{measure.label} in {setting(source)}"


def left_out(reason: str) -> str:
    return LEFT_OUT.get(reason, reason.replace("_", " ").capitalize())


def day(value: date) -> str:
    return f"{value.day} {value:%b %Y}"


def days(first: date, last: date) -> str:
    return day(first) if first == last else f"{day(first)} to {day(last)}"


def start(sitting: Sitting) -> str:
    return f"{day(sitting.start)}, {sitting.start:%H:%M}" if sitting.timed else day(sitting.start)


def amount(value: float | None, measure: str) -> str:
    """With its unit."""
    unit = MEASURES[measure].unit
    gap = "" if unit in ("", "%") else "\N{NO-BREAK SPACE}"
    return f"{number(value, MEASURES[measure].decimals)}{gap}{unit}"


def count(many: int, noun: str) -> str:
    return f"{many} {noun}{'' if many == 1 else 's'}"


def number(value: float | None, decimals: int = 0) -> str:
    return "\N{EN DASH}" if value is None else f"{value:z.{decimals}f}"


def signed(value: float | None, decimals: int = 1) -> str:
    return "\N{EN DASH}" if value is None else f"{value:+z.{decimals}f}"


def interval(ends: tuple[float, float], decimals: int = 1) -> str:
    return f"{signed(ends[0], decimals)} to {signed(ends[1], decimals)}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f}\N{NO-BREAK SPACE}s"
    if seconds < 5400:
        return f"{seconds / 60:.0f}\N{NO-BREAK SPACE}min"
    return f"{seconds / 3600:.1f}\N{NO-BREAK SPACE}h"
