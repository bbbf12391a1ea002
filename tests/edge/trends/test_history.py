from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.records import EPOCH, IMPORT, MICROPHONE, session, summary, time_at

from voxgauge import Scorer, VoxgaugeError
from voxgauge.results import Share, Stretch, by_kind
from voxgauge.store import Origin, Store
from voxgauge.trends import History, fatigue, fill_simulated


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path)) as opened:
        yield opened


def on_day(store, day):
    return History(store.folder, now=lambda: EPOCH + timedelta(days=day, hours=6))


def total(store):
    (period,) = History(store.folder).periods()
    return period.total


def test_a_verdict_takes_ten_days_and_lapses_after_fourteen(store):
    for day in range(10):
        trend = on_day(store, day).trend()
        assert (trend.direction, trend.days_needed) == ("insufficient_data", 10 - day)
        store.add([session(day)], MICROPHONE)
    assert on_day(store, 23).trend().direction == "stable"
    lapsed = on_day(store, 24).trend()
    assert (lapsed.direction, lapsed.score) == ("insufficient_data", None)
    assert lapsed.baseline == pytest.approx(70)


def test_after_a_long_break_old_days_do_not_speak_for_today(store):
    store.add([*map(session, range(20)), session(60, 50.0), session(61, 50.0)], MICROPHONE)
    assert on_day(store, 61).trend().direction == "insufficient_data"
    store.add([session(62, 50.0)], MICROPHONE)
    trend = on_day(store, 62).trend()
    assert (trend.direction, trend.change) == ("declining", pytest.approx(-20))


def test_a_decline_of_a_point_a_month_is_not_absorbed(store):
    store.add([session(day, 70 - day / 30) for day in range(365)], MICROPHONE)
    trend = on_day(store, 364).trend()
    assert (trend.direction, trend.baseline) == ("declining", pytest.approx(69.9))


@pytest.mark.parametrize("words", [60.0, 80.0])
def test_a_change_of_exercises_is_no_change_of_speech(store, words):
    for day in range(56):
        drill = day // 7 % 2
        store.add([session(day, words, kind="words") if drill else session(day)], MICROPHONE)
        trend = on_day(store, day).trend()
        assert trend.direction == ("stable" if day >= 16 else "insufficient_data")
        assert day < 16 or trend.score == pytest.approx(70)


def test_long_words_in_a_drill_set_no_baseline_for_sentences(store):
    drill = {"words": Share(60, 80.0), "connected": Share(55, 26.0)}
    store.add([session(day, kinds=drill) for day in range(14)], MICROPHONE)
    store.add(map(session, range(14, 28)), MICROPHONE)
    assert on_day(store, 27).trend().direction == "stable"


def test_a_shifting_mix_within_sessions_is_no_change_but_a_decline_in_either_kind_is(store):
    def mixed(day, words):
        kinds = {"words": Share(words, 5.0 + 4 * day), "connected": Share(70, 200.0 - 4 * day)}
        return session(day, kinds=kinds)

    store.add([mixed(day, 85) for day in range(35)], MICROPHONE)
    assert on_day(store, 34).trend().direction == "stable"
    store.add([mixed(day, 70) for day in range(35, 40)], MICROPHONE)
    trend = on_day(store, 39).trend()
    assert (trend.direction, trend.speech_kind) == ("declining", "words")


def test_only_speech_known_to_be_the_users_counts(store):
    store.add(
        [
            summary("television", score=95.0),
            session(0, 95.0, hour=1, timed_out=True),
            summary("own", start=time_at(7200), speaker="enrolled", unscored_s={"clipped": 3.0}),
            session(0, 60.0, hour=3, unscored_s={"other_speaker": 9.0}),
        ],
        MICROPHONE,
    )
    found = total(store)
    assert found.scores == {
        "everyday/connected": Share(70, 40),
        "practice/connected": Share(60, 120),
    }
    left_out_s = {"unverified": 40, "forgotten_session": 120, "clipped": 3, "other_speaker": 9}
    assert found.left_out_s == left_out_s


def test_what_slips_through_from_a_television_is_not_everyday_speech(store):
    heard = {"speaker": "enrolled", "unscored_s": {"other_speaker": 35.0}}
    television = summary("television", score=95.0, speech_s=5.0, **heard)
    conversation = summary("conversation", start=time_at(60), speech_s=20.0, **heard)
    store.add([television, conversation], MICROPHONE)
    assert total(store).scores == {"everyday/connected": Share(70, 20)}
    assert total(store).left_out_s == {"other_speaker": 70, "unverified": 5}


@pytest.mark.parametrize("cause", ["version", "microphone", "reset"])
def test_a_new_baseline_leaves_the_earlier_one_visible(store, cause):
    store.add(map(session, range(12)), MICROPHONE)
    version = "2" if cause == "version" else "1"
    origin = Origin(microphone="headset") if cause == "microphone" else MICROPHONE
    if cause == "reset":
        store.reset_baseline(EPOCH + timedelta(days=11, hours=1))
    assert on_day(store, 12).trend("cnn", version, origin.microphone).baseline is None
    store.add([session(day, 50.0, model_version=version) for day in range(12, 24)], origin)
    assert on_day(store, 23).trend().direction == "stable"
    periods = on_day(store, 23).periods()
    assert [each.series[0].baseline.score for each in periods] == pytest.approx([50, 70])


@settings(max_examples=15)
@given(spans=st.lists(st.tuples(st.integers(0, 150), st.integers(1, 60)), min_size=1, max_size=8))
def test_overlapping_imports_count_each_second_once(tmp_path_factory, spans):
    with closing(Store(tmp_path_factory.mktemp("overlap"))) as store:
        for name, (start_s, length_s) in [*enumerate(spans)] * 2:
            part = summary(name, start=time_at(start_s), length_s=length_s, speech_s=length_s)
            store.add([part], IMPORT)
        covered = {second for start, length in spans for second in range(start, start + length)}
        assert total(store).speech_s == pytest.approx(len(covered))


def test_a_word_drill_moves_loudness_but_not_the_speaking_rate(store):
    reading = session(0, syllables_per_s=4.0, level_dbfs=-30.0, longest_vowel_s=9.0)
    drill = session(1, kind="words", syllables_per_s=2.0, level_dbfs=-20.0, longest_vowel_s=5.0)
    store.add([reading, drill], MICROPHONE)
    wanted = {"syllables_per_s": 4, "level_dbfs": -25, "longest_vowel_s": 9, "pitch_hz": None}
    assert wanted.items() <= total(store).measures.items()


def test_undated_imports_only_seem_to_overlap(store):
    store.add(map(summary, "ab"), Origin(microphone="file", recording="a", dated=False))
    assert total(store).speech_s == 80


def test_a_completed_import_replaces_its_first_part(store):
    for length_s in (20, 60):
        store.add([summary("a", length_s=length_s, speech_s=length_s)], IMPORT)
    assert total(store).speech_s == 60


def test_days_and_weeks_follow_the_time_zone_even_when_it_changes(tmp_path):
    def starts(zone):
        with closing(Store(tmp_path, zone=ZoneInfo(zone))) as store:
            store.add([session(1, hour=-2), session(1, hour=2)], MICROPHONE)  # On a Sunday.
        (period,) = History(tmp_path).periods()
        assert period.total.speech_s == 240
        return [day.start.day for day in period.days], [week.start.day for week in period.weeks]

    assert starts("UTC") == ([2], [24])
    assert starts("Pacific/Auckland") == ([2, 3], [24, 3])


def test_a_range_keeps_the_baseline_from_before_it_and_knows_nothing_after(store):
    store.add([session(day, 70.0 if day < 25 else 40.0) for day in range(31)], MICROPHONE)
    days = date(2025, 3, 20), date(2025, 3, 22)
    (period,) = History(store.folder).periods(*days)
    assert (period.trend.direction, period.trend.baseline_since) == ("stable", date(2025, 3, 1))
    assert len(period.days) == len(period.series[0].points) == 3
    assert len(History(store.folder).sittings(*days)) == 3


def test_fatigue_is_told_from_a_change_of_exercise(store):
    def sitting(day, fade):
        shares = [{"words": Share(90, 10)}] * 2
        shares += [{"connected": Share(70 - fade * step / 4, 20)} for step in range(6)]
        course = [Stretch(start_s=30 * i, end_s=30 * i + 30, kinds=s) for i, s in enumerate(shares)]
        return session(day, course=course, kinds=by_kind(course))

    store.add([sitting(day, fade) for day, fade in enumerate([5, 6, 7, 6, 6, 0])], MICROPHONE)
    sittings = History(store.folder).sittings()
    assert [each.late_change for each in sittings] == pytest.approx([0, -6, -6, -7, -6, -5])
    assert fatigue(sittings[1:]).interval == pytest.approx((-6.88, -5.12), abs=0.01)
    assert fatigue(sittings[2:]) is None


def test_a_recordings_minutes_make_one_course(store):
    store.add([summary(i, start=time_at(60 * i), score=70.0 - i) for i in range(3)], IMPORT)
    (sitting,) = History(store.folder).sittings()
    assert (sitting.duration_s, sitting.late_change) == (180, pytest.approx(-2))


def test_a_simulated_history_says_so_and_stays_apart(store, tmp_path):
    (model,) = Scorer().specs.values()
    fill_simulated(tmp_path / "a demo?", model)
    history = History(tmp_path / "a demo?")
    with ThreadPoolExecutor() as pool:
        assert pool.submit(history.trend).result().direction == "improving"
    assert history.about().simulated
    assert msgspec.json.encode([history.periods(), history.sittings()])
    with closing(Store(tmp_path / "a demo?")) as simulated:
        assert simulated.outbox_depth() == 0
    store.add([session(0)], MICROPHONE)
    with pytest.raises(VoxgaugeError, match="holds a history"):
        fill_simulated(tmp_path, model)


def test_reading_creates_nothing(tmp_path):
    with pytest.raises(VoxgaugeError, match="holds no history"):
        History(tmp_path).periods()
    assert not any(tmp_path.iterdir())
