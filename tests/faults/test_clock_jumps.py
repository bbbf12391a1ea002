from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from msgspec.structs import replace
from support.programs import missing
from support.records import EPOCH, IMPORT, MICROPHONE, session

from voxgauge.store import Store
from voxgauge.system.clock import ClockSetting, WallClock

DAY_S = 86_400


@pytest.fixture
def set_clock(tmp_path, before_start):
    """Sets the wall clock of processes that have its `environment`, to so many days from now."""
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    if library is None:
        missing("libfaketime")

    def set_days(days):
        (tmp_path / "next").write_text(f"{days:+}d")
        (tmp_path / "next").replace(tmp_path / "clock")

    # As if NTP had never answered, whatever it says on this computer.
    unsynced = before_start(
        "from voxgauge.system.clock import WallClock\n"
        "WallClock.__init__.__kwdefaults__['synced'] = bool"
    )
    set_days.environment = unsynced | {
        "LD_PRELOAD": str(library),
        "FAKETIME_TIMESTAMP_FILE": str(tmp_path / "clock"),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    }
    return set_days


def days_from_now(message, field="start"):
    return round((datetime.fromisoformat(message[field]) - datetime.now(UTC)) / timedelta(1))


def test_summaries_from_before_a_jump_either_way_are_corrected_and_sent_again(
    start_monitor, subscriber, set_clock, query
):
    set_clock(-400)
    monitor = start_monitor(environment=set_clock.environment)
    subscriber.command("a", "start", duration_s=5)
    monitor.speak(5)
    first = subscriber.wait("summary")
    assert days_from_now(first) == -400
    for days in (30, 0):
        subscriber.received.clear()
        set_clock(days)
        again = subscriber.wait("summary", id=first["id"], seq=1, score=first["score"])
        assert [days_from_now(again, field) for field in ("start", "end", "time")] == [days] * 3
        assert query("SELECT count(*) FROM days") == [(1,)]
    monitor.speak(5)
    assert days_from_now(subscriber.wait("score"), "time") == 0
    assert monitor.log().count("the clock jumped by") == 2


def setting(days, *, boot="a", synced=False):
    return ClockSetting(boot=boot, booted_at=1e9 + days * DAY_S, synced=synced)


def correct(store, clock):
    while store.redate(clock):
        pass
    return [(each.start - EPOCH).days for each in store.outbox(10_000)]


def test_only_what_an_unsynced_clock_of_this_boot_dated_is_moved(tmp_path):
    with closing(Store(tmp_path)) as store:
        store.add([session(1)], replace(MICROPHONE, doubtful_clock=setting(0, boot="earlier")))
        store.add([session(2)], MICROPHONE)
        store.add([session(3)], IMPORT)
        store.add([session(4)], replace(MICROPHONE, doubtful_clock=setting(0)))
        assert correct(store, setting(10, synced=True)) == [1, 2, 3, 14]
        # Once NTP has confirmed them, a jump says that time has passed or the clock is now wrong.
        assert correct(store, setting(20)) == [1, 2, 3, 14]


def test_a_corrected_history_equals_one_that_was_right_all_along(tmp_path, history_of):
    for name, wrong_days in (("right", 0), ("corrected", -5000)):
        (tmp_path / name).mkdir()
        with closing(Store(tmp_path / name)) as store:
            store.add([session(-day) for day in range(1, 12)], MICROPHONE)
            clock = setting(wrong_days)
            store.reset_baseline(EPOCH + timedelta(wrong_days + 2), clock)
            sessions = [session(wrong_days + n // 100, hour=n % 100 / 10) for n in range(600)]
            store.add(sessions, replace(MICROPHONE, doubtful_clock=clock))
            correct(store, setting(0, synced=True))
    periods = history_of(tmp_path / "right")
    assert len(periods) == 2
    assert history_of(tmp_path / "corrected") == periods


def test_sleeping_is_no_jump_and_a_jump_is_followed_only_when_polled():
    now = {"steady": 100.0, "wall": 5000.0}
    clock = WallClock(steady=lambda: now["steady"], wall=lambda: now["wall"])
    now.update(steady=4000, wall=8900)
    assert clock.poll() == 0
    now["wall"] -= 60
    assert clock.date(100).timestamp() == 5000
    assert (clock.poll(), clock.date(100).timestamp()) == (-60, 4940)
