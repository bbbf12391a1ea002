import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support.voices import RATE, do_task, in_a_room, syllables, vowel


@settings(max_examples=15)
@given(st.floats(1, 8), st.floats(0.35, 0.65), st.floats(85, 260))
@example(1.4, 0.4, 120)
def test_the_rate_includes_the_pauses(rate, voiced_share, hz):
    drill = syllables(np.arange(8) / rate, voiced_share / rate, hz)
    found = do_task("syllables", in_a_room(drill))
    assert (found.repetitions, found.repetitions_per_s) == (8, pytest.approx(rate, rel=0.02))
    assert found.repetition_cv < 0.03


def test_an_uneven_rhythm_is_measured():
    intervals = np.random.default_rng(0).uniform(0.2, 0.4, 15)
    found = do_task("syllables", in_a_room(syllables(np.r_[0, intervals.cumsum()], 0.12)))
    assert found.repetition_cv == pytest.approx(intervals.std() / intervals.mean(), abs=0.01)


def test_a_breath_slows_the_rate_and_leaves_the_rhythm_even():
    starts = np.r_[np.arange(10) / 5, 3 + np.arange(10) / 5]
    found = do_task("syllables", in_a_room(syllables(starts, 0.1)))
    assert found.repetitions_per_s == pytest.approx(19 / starts[-1], rel=0.02)
    assert found.repetition_cv < 0.03


def test_a_wavering_syllable_counts_once():
    drill = syllables(np.arange(6), 0.6)
    drill *= 10 ** (3 / 20 * np.sin(2 * np.pi * 6 * np.arange(len(drill)) / RATE))
    assert do_task("syllables", in_a_room(drill)).repetitions == 6


def test_a_held_vowel_has_no_syllables():
    assert do_task("syllables", in_a_room(vowel(3))).repetitions == 0
