import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support.voices import AH, EE, RATE, do_task, in_a_room, sung


def glide(first_hz, last_hz, seconds=2.0, formants=AH):
    return sung(np.geomspace(first_hz, last_hz, int(seconds * RATE)), formants)


@settings(max_examples=10)
@given(st.floats(65, 1000), st.floats(65, 1000), st.floats(1.5, 3), st.sampled_from([AH, EE]))
@example(190, 450, 2, AH)
@example(1000, 65, 2, AH)
def test_both_ends_are_found(first_hz, last_hz, seconds, formants):
    if abs(first_hz / last_hz - 1) < 0.05:
        last_hz *= 1.1
    found = do_task("glide", in_a_room(glide(first_hz, last_hz, seconds, formants)))
    ends = [found.pitch_low_hz, found.pitch_high_hz]
    assert (found.repetitions, ends) == (1, pytest.approx(sorted([first_hz, last_hz]), rel=0.05))


def test_several_glides_give_the_widest_reach():
    found = do_task("glide", np.r_[in_a_room(glide(150, 400)), in_a_room(glide(200, 90))])
    assert found.repetitions == 2
    assert (found.pitch_low_hz, found.pitch_high_hz) == pytest.approx((90, 400), rel=0.03)


def test_a_creak_an_octave_down_is_no_note_reached():
    hz = np.geomspace(250, 120, 2 * RATE)
    hz[-RATE // 4 :] /= 2
    assert do_task("glide", in_a_room(sung(hz))).pitch_low_hz == pytest.approx(120, rel=0.05)


def test_talk_is_no_glide(speech):
    assert do_task("glide", speech).repetitions == 0
