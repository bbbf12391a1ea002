"""Whatever is added, moved, removed or reset, the days and the subscribers end up right."""

from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from support.records import EPOCH, MICROPHONE, session, summary, time_at

from voxgauge import SettingsError
from voxgauge.messages import Removal, rounded
from voxgauge.store import Origin, Store, queries
from voxgauge.store.database import snapshot
from voxgauge.store.days import midnight
from voxgauge.store.recordings import recording_id
from voxgauge.store.revisions import Version
from voxgauge.system.clock import ClockSetting


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path, zone=ZoneInfo("UTC"))) as store:
        yield store


def days(store):
    with snapshot(store.folder) as database:
        return list(queries.days(database, "cnn"))


def speech_s(store):
    return sum(share.speech_s for day in days(store) for share in day.totals.scores.values())


def record(store, audio, began, *, minutes=1, device="a", speech_s=60.0, **origin):
    """As `run --input` stores a file."""
    parts = [
        summary(
            f"{device}/{audio}/{began}/{n}", start=began + timedelta(minutes=n), speech_s=speech_s
        )
        for n in range(minutes)
    ]
    return store.add(parts, Origin(microphone="file", recording=audio, began=began, **origin))


def test_tasks_are_never_pooled_and_each_measure_pools_as_declared(store):
    vowel = {"task": "vowel", "kinds": {}, "speech_s": 0, "unscored_s": {"exercise": 9}}
    vowel |= {"score": None, "reason": "exercise"}
    store.add(
        [
            session(0, hour=0, level_dbfs=-20.0),
            session(0, hour=1, level_dbfs=-40.0),
            session(0, hour=2, level_dbfs=-10.0, repetitions=2, longest_vowel_s=7.0, **vowel),
            session(0, hour=3, level_dbfs=-10.0, repetitions=3, longest_vowel_s=5.0, **vowel),
        ],
        MICROPHONE,
    )
    totals = {day.task: day.totals for day in days(store)}
    assert totals["speech"].measures()["level_dbfs"] == pytest.approx(-22.97, abs=0.01)
    wanted = {"level_dbfs": -10, "repetitions": 5, "longest_vowel_s": 7}
    assert wanted.items() <= totals["vowel"].measures().items()
    assert (totals["vowel"].left_out_s, totals["vowel"].last_speech is None) == ({}, False)


def test_the_same_audio_counts_once_under_any_id_and_moves_with_its_date(store):
    first = record(store, "x", EPOCH, minutes=2)
    assert record(store, "x", EPOCH, minutes=2, device="b") == first
    assert record(store, "x", time_at(9e5), minutes=2, dated=False) == first
    moved = record(store, "x", EPOCH + timedelta(3), minutes=2)
    assert [(each.id, each.seq, each.revision) for each in moved] == [
        (each.id, each.seq, 1) for each in first
    ]
    assert ([day.day for day in days(store)], speech_s(store)) == ([date(2025, 3, 4)], 120)


def test_a_removal_stays_queued_if_it_comes_while_its_summary_is_in_flight(store):
    (added,) = store.add([session(0)], MICROPHONE)
    store.outbox(9)
    with closing(Store(store.folder)) as other:
        other.remove([added.session])
    store.acknowledge([added.seq])
    assert (store.changed_elsewhere(), store.changed_elsewhere()) == (True, False)
    (removal,) = store.outbox(9)
    assert (type(removal), removal.id, removal.seq) == (Removal, added.id, added.seq)
    assert (days(store), store.revisions(), store.seq_range()) == ([], (1, 1), (1, 1))
    store.acknowledge([added.seq])
    store.requeue(0)
    assert store.outbox(9) == [removal]


@settings(max_examples=40)
@given(
    steps=st.lists(
        st.tuples(st.sampled_from("abc"), st.none() | st.integers(0, 6), st.booleans()), max_size=9
    )
)
def test_any_order_of_imports_and_removals_counts_each_second_once(tmp_path_factory, steps):
    held, subscriber = {}, {}
    with closing(Store(tmp_path_factory.mktemp("any"))) as store:
        for audio, slot, rated_anew in steps:
            if slot is None:
                store.remove([recording_id(audio)])
                held.pop(audio, None)
            else:
                parts = record(store, audio, time_at(45 * slot), minutes=2)
                if rated_anew:
                    origin = Origin(microphone="file", recording=audio, began=parts[0].start)
                    store.add([replace(part, severity="severe") for part in parts], origin)
                held[audio] = 45 * slot
            for message in (sent := store.outbox(99)):
                old = subscriber.get(message.id)
                assert old is None or Version.of(message).replaces(Version.of(old))
                subscriber[message.id] = message
            store.acknowledge(each.seq for each in sent)
        seconds = {second for start in held.values() for second in range(start, start + 120)}
        assert speech_s(store) == pytest.approx(len(seconds))
        with snapshot(store.folder) as database:
            stored = {each.id: each for one in queries.sittings(database) for each in one.summaries}
    assert {id_: each for id_, each in subscriber.items() if type(each) is not Removal} == stored


def test_a_recording_with_only_a_date_joins_the_baseline_of_the_moment_it_is_imported(store):
    today = datetime.fromtimestamp(midnight(datetime.now(UTC).date(), store.zone), UTC)
    record(store, "before", today, day_only=True, speech_s=10)
    store.reset_baseline(datetime.now(UTC))
    record(store, "after", today, day_only=True, speech_s=20)
    found = {bool(day.reset_time): day.totals.heard_s["practice"] for day in days(store)}
    assert found == {False: 10, True: 20}


def test_a_dated_reset_can_be_undone_also_for_pruned_days(tmp_path):
    with closing(Store(tmp_path, limit_mb=0.3)) as store:
        for day in range(10):
            store.add([session(day, hour=n / 10) for n in range(30)], MICROPHONE)
        assert store.seq_range()[0] > 60
        before = rounded(msgspec.to_builtins(days(store)))
        for day in (date(2025, 3, 2), date(2025, 3, 9)):
            store.reset_baseline(datetime.fromtimestamp(midnight(day, store.zone), UTC))
        assert len({day.reset_time for day in days(store)}) == 3
        assert store.undo_reset(date(2025, 3, 5)) is None
        assert [store.undo_reset(date(2025, 3, 2)).day, store.undo_reset().day] == [2, 9]
        assert rounded(msgspec.to_builtins(days(store))) == before


def test_the_history_keeps_its_zone_and_a_date_survives_a_change_of_it(tmp_path, monkeypatch):
    tokyo = ZoneInfo("Asia/Tokyo")
    with closing(Store(tmp_path, zone=tokyo)) as store:
        record(store, "x", datetime(2025, 3, 1, tzinfo=tokyo), day_only=True)
    monkeypatch.setenv("TZ", "America/Lima")
    with closing(Store(tmp_path)) as store:
        assert store.zone == tokyo
    with closing(Store(tmp_path, zone=ZoneInfo("America/Lima"))) as store:
        assert [day.day for day in days(store)] == [date(2025, 3, 1)]


def test_a_renamed_microphone_carries_its_baseline_on(store):
    store.add([session(0), session(1)], Origin(microphone="default"))
    store.add([session(1, hour=1)], MICROPHONE)
    store.rename_microphone("default", "USB")
    store.reset_baseline(EPOCH - timedelta(9))  # Adds every day up afresh.
    assert [(day.microphone, day.totals.sessions) for day in days(store)] == [
        ("USB", 1),
        ("USB", 2),
    ]


def test_trials_keep_their_marks_and_comparison(store):
    cut = {"score": None, "kinds": {}, "reason": "cut_short", "cut_short": True}
    trials = [session(0, hearing_loss="mild"), session(1, hearing_loss="mild", **cut)]
    store.add(trials, MICROPHONE)
    record(store, "x", EPOCH + timedelta(5))
    store.set_comparison([trials[0].session], " aids ")
    with snapshot(store.folder) as database:
        found = [
            (each.kind, each.not_counted, each.comparison) for each in queries.sittings(database)
        ]
    assert found == [
        ("recording", None, None),
        ("trial", "cut_short", None),
        ("trial", None, "aids"),
    ]
    assert [each.id for each in store.latest_session()] == [trials[1].id]


@pytest.mark.parametrize("name", ["a\nb", "x" * 201])
def test_a_name_is_one_short_line(store, name):
    with pytest.raises(SettingsError, match="name"):
        store.name = name


def clock(days):
    return ClockSetting(boot="a", booted_at=1.8e9 + days * 86_400, synced=False)


def run_with_clock(folder, *settings, dated_at=None):
    """One run of a monitor. Returns the year of each summary afterwards."""
    with closing(Store(folder)) as store:
        if dated_at:
            dated = summary(dated_at, start=datetime(dated_at, 6, 1, tzinfo=UTC))
            store.add([dated], replace(MICROPHONE, doubtful_clock=settings[0]))
        for setting in settings:
            while store.redate(setting):
                pass
        return [each.start.year for each in store.outbox(9)]


def test_a_run_with_a_wrong_clock_never_moves_what_was_right(tmp_path):
    assert run_with_clock(tmp_path, clock(0), dated_at=2030) == [2030]
    assert run_with_clock(tmp_path, clock(400)) == [2030]
    assert run_with_clock(tmp_path, clock(-365), dated_at=2029) == [2030, 2029]
    assert run_with_clock(tmp_path, clock(0)) == [2030, 2030]  # It cannot have come first.


def test_a_jump_ahead_that_the_monitor_saw_is_believed_and_can_be_taken_back(tmp_path):
    assert run_with_clock(tmp_path, clock(0), clock(730), dated_at=2030) == [2032]
    assert run_with_clock(tmp_path, clock(365)) == [2031]
    assert run_with_clock(tmp_path, replace(clock(-365), synced=True)) == [2029]
