"""The findings in whole sentences, which a therapist can paste into a chart."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from voxgauge.measures import MEASURES
from voxgauge.messages.trend import Difference, MeasureTrend, Trend
from voxgauge.report import wording
from voxgauge.report.practice import Practice
from voxgauge.report.wording import count, day, days, interval, number, signed
from voxgauge.trends import Period, Standing
from voxgauge.trends.comparison import STALE_DAYS, VISIT_GAP_DAYS

_MOST_SOUNDS = 3


def clarity(trend: Trend, today: date) -> str:
    """The verdict, and the figures and days that it rests on."""
    if trend.speech_kind is None:
        return "No speech has been scored for this baseline yet."
    subject = f"Clarity of {wording.speech(trend)}"
    until = trend.recent_until or today
    if trend.doubt == "old_data":
        return f"{subject} was stable up to {day(until)}, and has not been measured since."
    if trend.doubt == "too_few_days" or trend.change is None:
        scored = (
            "" if trend.score is None else f" scored {number(trend.score)} on {day(until)}, and"
        )
        more = "One more day of this speech will give one."
        if (needed := trend.days_needed or 1) > 1:
            more = (
                f"It takes {needed} more days of this speech, or one more after a gap of"
                f" {VISIT_GAP_DAYS} days."
            )
        return f"{subject}{scored} has no verdict yet. {more}"
    side = "higher" if trend.change > 0 else "lower"
    verb = "was" if (today - until).days > STALE_DAYS else "is"
    state = {
        "unconfirmed": f"looks {side} than at first, which more days must confirm",
        "speech_left_out": "cannot be judged, because more and more speech is being left out",
        "too_little_speech": "cannot be judged from so few seconds of speech",
    }.get(trend.doubt or "", f"{verb} {trend.direction}")
    when = f"on {day(until)}"
    if trend.recent_since and (trend.recent_days or 0) > 1:
        when = f"over {trend.recent_days} days up to {day(until)}"
    margin = f" (95% interval {interval(trend.change_interval)})" if trend.change_interval else ""
    begun = f" from {day(trend.baseline_since)}" if trend.baseline_since else ""
    return (
        f"{subject} {state}. It scored {number(trend.score)} {when}, against a baseline of"
        f" {number(trend.baseline)}{begun}: a change of {signed(trend.change)} points{margin}."
    )


def visits(trend: Trend) -> str:
    phrases = [
        f"{signed(found.change)} points {meaning} ({interval(found.interval)})"
        for meaning, found in differences(trend)
    ]
    return f"The score has moved {_listed(phrases)}." if phrases else ""


def differences(source: Trend | Standing) -> list[tuple[str, Difference]]:
    """One day of daily practice says little, so days are compared only when they are visits."""
    found = {}
    if source.recent_days == 1 and (
        source.change_interval or source.since_last == source.since_first
    ):
        found["since the first visit"] = source.since_first
        if source.since_last != source.since_first:
            found["since the last visit"] = source.since_last
    found["a month"] = source.per_month
    return [(meaning, each) for meaning, each in found.items() if each]


def measures(trends: Sequence[MeasureTrend]) -> str:
    moved: defaultdict[tuple[str, str], list[MeasureTrend]] = defaultdict(list)
    for each in trends:
        if each.direction in ("rising", "falling"):
            moved[each.measure, each.direction].append(each)
    sentences = [_moved(*same) for same in moved.values()]
    sentences += [_unconfirmed(each) for each in trends if each.doubt == "unconfirmed"]
    unsettled = {each.measure for each in trends if each.direction != "stable"}
    names = dict.fromkeys(each.measure for each in trends if each.measure not in unsettled)
    if names:
        labels = [MEASURES[name].label for name in names]
        listed = _listed([label[0].lower() + label[1:] for label in labels], "or")
        sentences.append(f"No change was found in {listed}.")
    return " ".join(sentences)


def attendance(periods: Sequence[Period], first: date, last: date) -> str:
    # Recordings that were imported again under a newer model are there twice.
    spans = {
        (span.start, span.task, period.microphone, period.reset_at): span
        for period in reversed(periods)
        for span in period.days
        if span.practised_s
    }.values()
    if not spans:
        return f"No speech counted from {day(first)} to {day(last)}."
    seconds = sum(span.practised_s for span in spans)
    return (
        f"Speech or exercises counted on {len({span.start for span in spans})} of"
        f" {count((last - first).days + 1, 'day')} ({days(first, last)}),"
        f" {wording.duration(seconds)} in all."
    )


def homework(practice: Practice) -> str:
    sentences = []
    if practice.days:
        done = sum(each.complete for each in practice.days)
        sentences.append(
            f"Homework was completed on {done} of the last {count(len(practice.days), 'day')} for"
            f" which it was set, and {100 * practice.share_done:.0f}% of it was done."
        )
    if practice.failing:
        worst = [f"{each.name} ({each.failed:.0f} of {each.asked})" for each in practice.failing]
        sentences.append(f"Most often not recognised in reading: {_listed(worst[:_MOST_SOUNDS])}.")
    return " ".join(sentences)


def _moved(trend: MeasureTrend, *alike: MeasureTrend) -> str:
    measure = MEASURES[trend.measure]
    before = number(trend.baseline, measure.decimals)
    now = wording.amount(trend.recent, trend.measure)
    verb = "rose" if trend.direction == "rising" else "fell"
    also = (
        f", and {verb} also in {_listed([wording.setting(each) for each in alike])}"
        if alike
        else ""
    )
    caveat = " (it also follows the microphone's gain)" if measure.unit == "dBFS" else ""
    return f"{wording.measure_title(trend)} {verb} from {before} to {now}{also}{caveat}."


def _unconfirmed(trend: MeasureTrend) -> str:
    before = number(trend.baseline, MEASURES[trend.measure].decimals)
    now = wording.amount(trend.recent, trend.measure)
    return (
        f"{wording.measure_title(trend)} went from {before} to {now}, which is not yet confirmed."
    )


def _listed(phrases: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))
