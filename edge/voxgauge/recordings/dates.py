"""When a recording was made, from what people and their recorders really write."""

import re
import unicodedata
import warnings
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from dateutil import parser

from voxgauge.errors import SettingsError

_LONGEST_TEXT = 80
_YEAR_FIRST = re.compile(r"\d{4}")
# A camera writes 2025:03:01, and a broadcast WAV may write 09-30-00 for the time.
_CAMERA = re.compile(r"^(\d{4})[-:](\d\d)[-:](\d\d) (\d\d)[-:.](\d\d)[-:.](\d\d)")
_NUMBERS = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(?:\d{4}|\d\d)(?!\d)")
_DATE_IN_NAME = re.compile(r"(?<!\d)((?:19[7-9]|2\d\d)\d)([-_. ]?)([01]\d)\2([0-3]\d)")
# Without a T it needs its seconds and an hour, or it may be a counter such as _0002.
_TIME_IN_NAME = re.compile(
    r"T(\d\d)[-_.:]?(\d\d)(?:[-_.:]?(\d\d))?"
    r"|(?:[-_ ]|[ _]at[ _])?(?!00)(\d\d)[-_.:]?(\d\d)[-_.:]?(\d\d)"
)


def parse_time(
    given: str | date | datetime, zone: ZoneInfo, *, day_first: bool | None = None
) -> datetime:
    """In the zone. A date alone is its midnight. `day_first` settles a date such as 03/04/2025."""
    if isinstance(given, str):
        moment = _parsed(unicodedata.normalize("NFKC", given).strip(), day_first)
    else:
        moment = given if isinstance(given, datetime) else datetime.combine(given, time())
    now = datetime.now(UTC)
    if 1970 < moment.year <= now.year + 1:
        local = moment.replace(tzinfo=moment.tzinfo or zone).astimezone(zone)
        if local <= now:
            return local
    raise SettingsError(f"the date {moment:%Y-%m-%d %H:%M} is not between 1971 and now")


def is_day_only(moment: datetime) -> bool:
    return moment.time() == time()


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """What a column of dates shows of its own order, as 25/03/2025 does. None if it does not."""
    orders = {_order(text.strip()) for text in texts} - {None}
    return orders.pop() if len(orders) == 1 else None


def time_in_name(name: str, zone: ZoneInfo) -> datetime | None:
    """From a year-first date in a file's name, such as 2025-03-01 or 20250301_093000."""
    found = set()
    for match in _DATE_IN_NAME.finditer(name):
        clock = _TIME_IN_NAME.match(name, match.end())
        if not clock and name[match.end() : match.end() + 1].isdigit():
            continue
        with suppress(ValueError):
            moment = datetime(int(match[1]), int(match[3]), int(match[4]))
            with suppress(ValueError):
                digits = "".join(filter(None, clock.groups())) if clock else "00"
                moment = datetime.combine(moment, time.fromisoformat(digits))
            # Eight digits in a row that would be a day to come are some other number.
            if match[2] or moment.year <= datetime.now(UTC).year:
                found.add(moment)
    if len({moment.date() for moment in found}) > 1:
        raise SettingsError("its name holds more than one date; give --recorded-at")
    return parse_time(min(found), zone) if found else None


def _order(text: str) -> bool | None:
    if not (numbers := _NUMBERS.match(text)):
        return None
    first, second = int(numbers[1]), int(numbers[3])
    if max(first, second) > 12:
        return first > 12
    return True if numbers[2] == "." else None  # Nobody writes the month first with dots.


def _parsed(text: str, day_first: bool | None) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    shown = repr(text[:_LONGEST_TEXT])
    fault = SettingsError(f"{shown} is not a date such as 2025-03-01 or 2025-03-01T09:30")
    if len(text) > _LONGEST_TEXT or text.isdigit():
        raise fault
    text = _CAMERA.sub(r"\1-\2-\3 \4:\5:\6", text)
    if (order := _order(text)) is None:
        order = day_first
    if order is None and (numbers := _NUMBERS.match(text)) and int(numbers[1]) != int(numbers[3]):
        raise SettingsError(f"{text!r} may have the day or the month first; write it as 2025-03-01")
    order = bool(order) and not _YEAR_FIRST.match(text)
    try:
        with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
            # It fills in what is missing, so two different fillings must give one answer.
            (moment,) = {
                parser.parse(text, default=filling, dayfirst=order)
                for filling in (datetime(2000, 1, 1), datetime(2004, 3, 3))
            }
            moment.utcoffset()
    except (ValueError, OverflowError, parser.UnknownTimezoneWarning) as error:
        raise fault from error
    return moment
