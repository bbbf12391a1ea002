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


def exercise(day, task, **fields):
    heard = {"kinds": {}, "reason": "exercise", "unscored_s": {"exercise": 20.0}}
    return session(day, None, 0.0, task=task, **heard | fields)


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
    store.add([*map(session, range(20)), session(60, 40.0)], MICROPHONE)
    trend = on_day(store, 60).trend()
    assert (trend.direction, trend.change) == ("declining", pytest.approx(-30))


def test_monthly_recordings_get_a_verdict_a_slope_and_both_comparisons(store):
    store.add([session(30 * month, 93.0 - 5 * month, 25.0) for month in range(12)], IMPORT)
    for day in (330, 2000):
        trend = on_day(store, day).trend()
        assert (trend.direction, trend.baseline, trend.score) == (
            "declining",
            93,
            pytest.approx(38),
        )
    assert (trend.since_first.change, trend.since_last.change) == (-55, -5)
    assert trend.since_first.interval[1] < 0 < trend.since_last.interval[1]
    assert trend.per_month.interval[0] < trend.per_month.change == pytest.approx(-5.07, abs=0.01)
    assert trend.per_month.interval[1] < -4


@pytest.mark.parametrize(
    ("second", "verdict"),
    [
        (78.0, ("stable", None)),
        (58.0, ("insufficient_data", "unconfirmed")),
        (40.0, ("declining", None)),
    ],
)
def test_two_visits_are_compared(store, second, verdict):
    store.add([session(0, 80.0), session(30, second)], MICROPHONE)
    trend = on_day(store, 30).trend()
    assert (trend.direction, trend.doubt) == verdict
    assert trend.since_last.change == second - 80 == pytest.approx(trend.change)


def test_a_weekly_patient_who_misses_two_weeks_keeps_a_verdict(store):
    for week in (0, 1, 2, 3, 6, 7):
        if week > 1:
            assert on_day(store, 7 * week).trend().direction == "stable"
        store.add([session(7 * week)], MICROPHONE)
        assert not week or on_day(store, 7 * week).trend().direction == "stable"


@pytest.mark.parametrize("days", [range(20), range(0, 56, 7), [d for d in range(42) if d % 7 < 4]])
def test_loudness_that_rises_over_a_course_gets_its_own_verdict(store, days):
    store.add([session(day, level_dbfs=-34 + 8 * day / days[-1]) for day in days], MICROPHONE)
    trend = on_day(store, days[-1]).trend()
    (loudness,) = trend.measures
    assert (trend.direction, loudness.measure, loudness.direction) == (
        "stable",
        "level_dbfs",
        "rising",
    )


def test_each_task_and_measure_has_its_own_baseline(store):
    def sessions(day):
        late = day >= 15
        yield session(day, syllables_per_s=4.0 - 1.5 * late, level_db_spl=65.0, level_dbfs=-30.0)
        yield session(day, 50.0, hour=1, task="reading", sounds_recognised=80.0 - 20 * late)
        yield exercise(day, "vowel", hour=2, longest_vowel_s=6.0 + 6 * late, cpps_db=12.0)
        yield exercise(day, "syllables", hour=3, repetitions_per_s=5.0 - 2 * late)

    store.add([each for day in range(20) for each in sessions(day)], MICROPHONE)
    trend = on_day(store, 19).trend()
    assert trend.direction == "stable"
    assert {(each.task, each.measure): each.direction for each in trend.measures} == {
        ("speech", "level_db_spl"): "stable",
        ("speech", "syllables_per_s"): "falling",
        ("reading", "sounds_recognised"): "falling",
        ("vowel", "longest_vowel_s"): "rising",
        ("vowel", "cpps_db"): "stable",
        ("syllables", "repetitions_per_s"): "falling",
    }
    (period,) = on_day(store, 19).periods()
    assert [each.baseline.score for each in period.series] == pytest.approx([70, 50])


def test_short_days_count_for_what_they_are_worth(store):
    short = [session(day, 35.0, 18.0 + day % 4) for day in range(15, 21)]
    store.add([*map(session, range(15)), *short], MICROPHONE)
    assert on_day(store, 20).trend().direction == "declining"


def test_two_dreadful_days_are_no_decline_yet_and_not_stable_either(store):
    store.add([*map(session, range(15)), session(15, 30.0), session(16, 30.0)], MICROPHONE)
    assert on_day(store, 16).trend().doubt == "unconfirmed"


def test_a_few_seconds_are_not_called_stable(store):
    store.add([session(0), session(30, speech_s=2.0)], MICROPHONE)
    assert on_day(store, 30).trend().doubt == "too_little_speech"


@pytest.mark.parametrize("kept_s", [0.0, 40.0])
@pytest.mark.parametrize("reason", ["other_speaker", "too_noisy", "too_short"])
def test_nothing_is_stable_while_more_and_more_is_left_out(store, reason, kept_s):
    lost = {"unscored_s": {reason: 80.0}} | ({} if kept_s else {"kinds": {}})
    later = [session(day, speech_s=kept_s, **lost) for day in range(15, 18)]
    store.add([*map(session, range(15)), *later], MICROPHONE)
    trend = on_day(store, 17).trend()
    assert (trend.direction, trend.doubt) == ("insufficient_data", "speech_left_out")


def test_a_television_outside_sessions_withholds_no_verdict(store):
    television = [
        summary(day, start=time_at(86400 * day + 3600), speech_s=900.0) for day in (13, 14)
    ]
    store.add([*map(session, range(15)), *television], MICROPHONE)
    assert on_day(store, 14).trend().direction == "stable"


def test_sentences_that_stopped_do_not_speak_for_the_words_that_followed(store):
    halting = [session(day, 30.0, kind="words") for day in range(15, 21)]
    store.add([*map(session, range(15)), *halting], MICROPHONE)
    trend = on_day(store, 20).trend()
    assert (trend.direction, trend.speech_kind, trend.score) == ("insufficient_data", "words", 30)


def test_the_headline_is_about_the_latest_speech_whatever_the_range(store):
    store.add(map(session, range(40)), IMPORT)
    store.add([session(day, 50.0) for day in (40, 41)], MICROPHONE)
    history = on_day(store, 41)
    trend = history.trend()
    assert (trend.microphone, trend.score, trend.days_needed) == ("USB", 50, 8)
    for first in (None, date(2025, 4, 1), date(2025, 5, 1)):
        assert history.review(first).trend == trend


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
        assert trend.direction == ("stable" if day >= 14 else "insufficient_data")
        assert day < 16 or trend.change == pytest.approx(0)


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
            store.add([part], Origin(microphone="file", recording=str(name)))
        covered = {second for start, length in spans for second in range(start, start + length)}
        assert total(store).speech_s == pytest.approx(len(covered))


def test_a_word_drill_moves_loudness_but_not_the_speaking_rate(store):
    reading = session(0, syllables_per_s=4.0, level_dbfs=-30.0, longest_vowel_s=9.0)
    drill = session(1, kind="words", syllables_per_s=2.0, level_dbfs=-20.0, longest_vowel_s=5.0)
    store.add([reading, drill], MICROPHONE)
    wanted = {
        "syllables_per_s": 4,
        "level_dbfs": pytest.approx(-22.6, abs=0.1),
        "longest_vowel_s": 9,
        "pitch_hz": None,
    }
    assert {name: total(store).measures[name] for name in wanted} == wanted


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
