from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxgauge import SettingsError
from voxgauge.recordings.dates import day_comes_first, parse_time, time_in_name

OSLO = ZoneInfo("Europe/Oslo")


def shown(moment):
    return moment and f"{moment:%Y-%m-%d %H:%M}".removesuffix(" 00:00")


@pytest.mark.parametrize(
    "text",
    [
        *("2025-03-04", " 20250304 ", "2025/3/4", "2025.03.04", "04.03.2025", "4 March 2025"),
        *("Mar 4, 2025", "04-Mar-25", "2025-03-04 00:00:00", "2025-03-03T23:00Z"),
    ],
)
def test_spellings_of_a_day(text):
    assert shown(parse_time(text, OSLO)) == "2025-03-04"


@pytest.mark.parametrize(
    "text",
    [
        *("2025-03-24T09:30", "2025-03-24T08:30:00.000000Z", "2025-03-24T10:30:00+0200"),
        *("3/24/2025 9:30 AM", "24/03/2025 09:30", "2025:03:24 09:30:00", "2025-03-24 09-30-00"),
    ],
)
def test_spellings_of_a_time(text):
    assert shown(parse_time(text, OSLO)) == "2025-03-24 09:30"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("03/04/2025", "day or the month first"),
        ("March 2025", "not a date"),
        ("45720", "not a date"),
        ("2025-02-30", "not a date"),
        ("2025-03-04 09:30 XYZT", "not a date"),
        ("2999-01-01", "and now"),
    ],
)
def test_what_is_not_one_past_date_is_refused(text, cause):
    with pytest.raises(SettingsError, match=cause):
        parse_time(text, OSLO)


def test_a_column_settles_its_own_order():
    column = ["03/04/2025", "25/04/2025", ""]
    assert shown(parse_time(column[0], OSLO, day_first=day_comes_first(column))) == "2025-04-03"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("anna 2025-03-04.wav", "2025-03-04"),
        ("2025_03_04_0002.wav", "2025-03-04"),
        ("AUD-20250304-WA0001.opus", "2025-03-04"),
        ("20250304_093000.m4a", "2025-03-04 09:30"),
        ("2025-03-04T0930.flac", "2025-03-04 09:30"),
        ("Audio 2025-03-04 at 09.30.15.m4a", "2025-03-04 09:30"),
        ("take 20251399.wav", None),
        ("id 120250304.wav", None),
    ],
)
def test_dates_in_names(name, expected):
    assert shown(time_in_name(name, OSLO)) == expected


def test_a_name_with_two_dates_is_refused():
    with pytest.raises(SettingsError, match="more than one date"):
        time_in_name("born 1975-01-02 seen 2025-03-04.wav", OSLO)


@given(st.text("0123456789-/.: TZ+apmMar", max_size=30))
def test_any_text_gives_a_time_or_a_message(text):
    try:
        assert parse_time(text, OSLO).tzinfo == OSLO
    except SettingsError as error:
        assert "\n" not in str(error)
