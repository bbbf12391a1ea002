import pytest

from voxgauge import Result
from voxgauge.models.spec import Scale
from voxgauge.scoring.verdict import Tally

SCALE = Scale(labels=("clear", "unclear"), boundaries=(60,))


def verdict(*windows):
    results = [
        Result(model="m", offset_s=0, speech_s=seconds, **{field: value})
        for value, seconds in windows
        for field in ["reason" if isinstance(value, str) else "score"]
    ]
    return Tally(SCALE, results).verdict()


def test_scores_are_weighted_by_their_speech():
    found = verdict((90, 0.25), (40, 0.75), ("too_noisy", 0.5), ("no_speech", 0))
    assert found.score == pytest.approx(52.5)
    assert (found.severity, found.speech_s, found.unscored_s) == ("unclear", 1, {"too_noisy": 0.5})


def test_a_little_scored_speech_among_much_spoiled_gives_the_reason():
    found = verdict((10, 0.5), ("clipped", 4), ("too_noisy", 1))
    assert (found.score, found.severity, found.reason) == (None, None, "clipped")
    assert sum(found.unscored_s.values()) == 5.5


def test_other_voices_do_not_spoil_the_users_score():
    assert verdict((80, 30), ("other_speaker", 50)).score == 80


def test_nothing_heard_is_no_speech():
    assert verdict().reason == "no_speech"


def test_the_rough_start_of_a_held_vowel_gives_no_severity():
    assert verdict((16, 0.6), ("no_speech", 12)).reason == "no_speech"
    assert verdict((16, 3), ("no_speech", 12)).score == pytest.approx(16)


def test_a_strangers_few_mistaken_seconds_give_no_score():
    assert verdict((100, 1.7), ("other_speaker", 42)).reason == "other_speaker"


def test_scores_scattered_through_a_declined_drill_give_no_verdict():
    assert verdict(*[(40, 0.9), ("no_speech", 2)] * 5).reason == "no_speech"


def test_a_few_declined_windows_leave_words_their_score():
    assert verdict(*[(40, 0.6), (40, 0.6), ("no_speech", 0.5)] * 5).score == pytest.approx(40)
