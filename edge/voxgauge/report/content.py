"""Everything that the report and the dashboard's History page show, read once."""

from datetime import date

from msgspec import Struct

from voxgauge.messages import Trend
from voxgauge.report.practice import Practice, read_practice
from voxgauge.report.weeks import WEEKS
from voxgauge.trends import About, Fatigue, History, Period, Sitting, fatigue

_SITTINGS = 200  # Each prompt that is read is one.
_SITTINGS_FOR_FATIGUE = 30


class Content(Struct, frozen=True, kw_only=True):
    about: About
    today: date
    first: date
    last: date
    trend: Trend  # As it stood on `last`, whichever day is `first`.
    reset_on: date | None  # Of the baseline that the trend belongs to.
    periods: list[Period]
    current: Period | None  # The trend's own, if it has speech in the range.
    sittings: list[Sitting]
    fatigue: Fatigue | None
    practice: Practice

    @property
    def others(self) -> list[Period]:
        return [each for each in self.periods if each is not self.current]


def gather(history: History, first: date | None, last: date | None, model: str | None) -> Content:
    today = history.today()
    review = history.review(first, last, model=model, weeks=WEEKS)
    trend, periods, reset_at = review.trend, review.periods, review.reset_at
    own = trend.model_version, trend.microphone, reset_at
    sittings = history.sittings(first, last, model=model, limit=_SITTINGS)
    coursed = [each for each in sittings if each.late_change is not None]
    last = max([min(last or today, today), *(period.days[-1].start for period in periods)])
    first = min(first or min((period.days[0].start for period in periods), default=last), last)
    return Content(
        about=history.about(),
        today=today,
        first=first,
        last=last,
        trend=trend,
        reset_on=reset_at.date() if reset_at else None,
        periods=periods,
        current=next(
            (
                each
                for each in periods
                if (each.model_version, each.microphone, each.reset_at) == own
            ),
            None,
        ),
        sittings=sittings,
        fatigue=fatigue(coursed[:_SITTINGS_FOR_FATIGUE]),
        practice=read_practice(history.folder, trend.model, first, last, today),
    )
