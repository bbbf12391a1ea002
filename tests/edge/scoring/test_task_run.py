from datetime import UTC, datetime

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal
from support.voices import RATE, do_task, hear, in_a_room, syllables, vowel

from voxgauge import FileScorer, Scorer, SettingsError
from voxgauge.profile import Calibration, Profile

EXERCISES = ["vowel", "glide", "syllables"]


def test_an_exercise_gets_its_own_fields_and_no_score(tmp_path, speech_file):
    soundfile.write(path := tmp_path / "ah.wav", in_a_room(vowel(2, 400)), RATE)
    calibration = Calibration(microphone="file", offset_db=91, created=datetime.now(UTC))
    scorer = FileScorer(profile=Profile(calibrations=(calibration,)))
    (found,) = scorer.score(path, task="vowel")
    assert (found.task, found.score, found.reason) == ("vowel", None, "exercise")
    assert found.unscored_s == {"exercise": found.longest_vowel_s}
    assert found.level_db_spl == found.takes[0].level_db_spl == pytest.approx(71, abs=0.3)
    (after,) = scorer.score(speech_file)
    assert after.score and (after.task, after.repetitions) == ("speech", None)


@pytest.mark.parametrize("task", EXERCISES)
def test_silence_and_noise_are_no_exercise(task):
    hiss = np.random.default_rng(0).normal(0, 0.02, 4 * RATE)
    for sound in (np.zeros(RATE), np.zeros(3), hiss, signal.lfilter([0.2], [1, -0.98], hiss)):
        found = do_task(task, sound)
        assert (found.reason, found.repetitions) == ("no_speech", 0)


def test_pulses_follow_the_voice_ten_times_a_second():
    scorer = Scorer()
    scorer.set_task("vowel", live=True)
    pulses = []
    for block in np.split(in_a_room(vowel(2, 220)), 200):
        scorer.push(block)
        pulses += (new := scorer.pulses())
        assert all(scorer.offset_s - pulse.offset_s < 0.03 for pulse in new)
    assert [pulse.offset_s for pulse in pulses] == pytest.approx(np.arange(1, 41) / 10)
    before, during, after = pulses[5], pulses[20], pulses[-1]
    assert (before.pitch_hz, before.held_s, before.repetitions) == (None, None, 0)
    assert (during.pitch_hz, during.level_dbfs) == pytest.approx((220, -20), rel=0.03)
    assert during.held_s == pytest.approx(1.1, abs=0.15)
    assert (after.held_s, after.repetitions) == (None, 1)


def test_an_exercise_finishes_after_a_repetition_and_some_quiet():
    scorer = Scorer(task="vowel")
    finished = []
    for sound in (np.zeros(6 * RATE), vowel(6), np.zeros(3 * RATE), np.zeros(2 * RATE)):
        scorer.push(in_a_room(sound, margin_s=0))
        finished.append(scorer.task_finished)
    assert finished == [False, False, False, True]


def test_a_task_outlasts_a_gap_which_ends_only_the_take():
    scorer = Scorer(task="vowel")
    scorer.push(vowel(2))
    assert scorer.outcome().repetitions == 1
    scorer.flush(gap_s=0.1)
    hear(scorer, vowel(1))
    assert [take.duration_s for take in scorer.outcome().takes] == pytest.approx([2, 1], abs=0.1)


@settings(max_examples=6)
@given(st.sampled_from(EXERCISES), st.lists(st.integers(0, 200_000), max_size=20))
def test_block_sizes_change_nothing(task, cuts):
    samples = in_a_room(np.r_[vowel(1.5), np.zeros(RATE), syllables(np.arange(5) / 4, 0.12)])
    samples = soxr.resample(samples, RATE, 44_100)
    scorer = Scorer(44_100, task=task)
    for block in np.split(samples, sorted(cuts)):
        scorer.push(block)
    scorer.flush()
    assert scorer.outcome() == do_task(task, samples, sample_rate=44_100)


def test_following_the_voice_changes_no_score(speech):
    scorer = Scorer()
    plain = hear(scorer, speech[: 5 * RATE])
    scorer.reset()
    scorer.set_task("speech", live=True)
    followed = hear(scorer, speech[: 5 * RATE])
    assert [each.score for each in followed] == pytest.approx([each.score for each in plain])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"task": "singing"}, "choose from speech, reading"),
        ({"task": "reading"}, "needs a prompt"),
        ({"prompt": "Hello."}, "for the task reading"),
        ({"task": "vowel", "models": "hearing"}, "needs a speech model"),
    ],
)
def test_a_task_that_cannot_run_is_refused(options, cause):
    with pytest.raises(SettingsError, match=cause):
        Scorer(**options)
