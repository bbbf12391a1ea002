import numpy as np
import parselmouth
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from parselmouth.praat import call
from support.voices import AH, EE, OO, RATE, do_task, in_a_room, sung, vowel

PAUSE = np.zeros(RATE)


@settings(max_examples=12)
@given(st.floats(0.8, 3), st.floats(70, 700), st.sampled_from([AH, EE, OO]))
def test_any_voice_is_measured(seconds, hz, formants):
    found = do_task("vowel", in_a_room(vowel(seconds, hz, formants)))
    assert found.repetitions == 1
    assert found.longest_vowel_s == pytest.approx(seconds, abs=0.1)
    assert found.pitch_hz == pytest.approx(hz, rel=0.02)
    assert found.level_dbfs == pytest.approx(-20, abs=0.5)


def test_each_repetition_has_its_length_and_loudness():
    asked = [(2, -20), (3, -14), (1, -26)]
    sounds = [np.r_[vowel(seconds, level_dbfs=level), PAUSE] for seconds, level in asked]
    found = do_task("vowel", in_a_room(np.concatenate(sounds)))
    takes = np.array([(take.duration_s, take.level_dbfs) for take in found.takes])
    assert takes == pytest.approx(np.array(asked), abs=0.3)
    assert [take.start_s for take in found.takes] == pytest.approx([1, 4, 8], abs=0.1)
    assert (found.repetitions, found.longest_vowel_s) == (3, pytest.approx(3, abs=0.1))


@pytest.mark.parametrize(("hz", "breath_db"), [(110, -30), (200, -15), (400, -25), (150, -2)])
def test_voice_quality_agrees_with_praat(hz, breath_db):
    samples = sung(hz * (1 + 0.01 * np.sin(np.arange(RATE) / 600)), breath_db=breath_db)
    sound = parselmouth.Sound(samples, RATE)
    cepstrogram = call(sound, "To PowerCepstrogram", 60, 0.002, 5000, 50)
    options = "no", 0.01, 0.001, 60, 330, 0.05, "Parabolic", 0.001, 0, "Straight", "Robust"
    found = do_task("vowel", samples)
    assert found.cpps_db == pytest.approx(call(cepstrogram, "Get CPPS", *options), abs=1)
    assert found.hnr_db == pytest.approx(call(sound.to_harmonicity_cc(), "Get mean", 0, 0), abs=1.5)


TIMES = np.arange(4 * RATE) / RATE
STILL_ONE_VOWEL = {
    "fading by 30 dB": 10 ** (-30 / 20 * TIMES / 4),
    "cracking": abs(TIMES - 2) > 0.08,
    "trembling": 10 ** (6 / 20 * np.sin(2 * np.pi * 4 * TIMES)),
}


@pytest.mark.parametrize("name", STILL_ONE_VOWEL)
def test_a_failing_voice_is_still_one_vowel(name):
    found = do_task("vowel", in_a_room(vowel(4) * STILL_ONE_VOWEL[name], noise_dbfs=-70))
    assert (found.repetitions, found.longest_vowel_s) == (1, pytest.approx(4, abs=0.1))


@pytest.mark.parametrize("mains_hz", [50, 60, 100, 120])
def test_mains_buzz_neither_counts_nor_joins_vowels(mains_hz):
    samples = in_a_room(np.r_[vowel(2, 170), PAUSE, vowel(2, 170)])
    found = do_task("vowel", samples + vowel(7, mains_hz, (), tremor=0, level_dbfs=-35))
    assert [take.duration_s for take in found.takes] == pytest.approx([2, 2], abs=0.15)


def test_talk_is_no_vowel(speech):
    found = do_task("vowel", speech)
    assert (found.repetitions, found.reason, found.cpps_db) == (0, "no_speech", None)
