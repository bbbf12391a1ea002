import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxgauge.gate.detector import WINDOW_STEPS, Speech
from voxgauge.gate.tracker import SpeechTracker

GATES = ("too_short", "too_noisy", "clipped")


def admissions(spoken, hop, *, gates=GATES, snr_db=20, clipped=False):
    """What a tracker admits when the detector is always right."""
    flags = np.r_[np.zeros(WINDOW_STEPS), spoken, np.zeros(-len(spoken) % hop)].astype(bool)
    tracker, end, admitted = SpeechTracker(hop, gates), len(flags) - WINDOW_STEPS, {}
    for now in range(hop, end + 1, hop):
        steps = flags[now : now + WINDOW_STEPS]
        speech = Speech(steps=steps, presence=1, level_dbfs=-20, snr_db=snr_db, clipped=clipped)
        if admission := tracker.admit(speech, now, final=now == end):
            admitted[now] = admission
    return admitted


@given(st.lists(st.integers(1, 40), min_size=1, max_size=12), st.sampled_from([1, 4, 15, 16]))
def test_every_step_of_speech_is_counted_exactly_once(runs, hop):
    spoken = np.repeat(np.arange(len(runs)) % 2, runs)
    assert sum(found.new_steps for found in admissions(spoken, hop).values()) == spoken.sum()


def test_a_word_is_judged_once_it_has_ended():
    admitted = admissions([0] * 2 + [1] * 8 + [0] * 20, hop=4)
    assert {now: found.new_steps for now, found in admitted.items()} == {12: 8}


def test_a_long_pause_starts_another_utterance():
    admitted = admissions([1] * 20 + [0] * 4 + [1] * 8 + [0] * 40 + [1] * 16, hop=4)
    assert admitted[32].utterance_steps == 32
    assert admitted[88].utterance_steps == 16


@pytest.mark.parametrize(
    ("steps", "conditions", "reason"),
    [
        (2, {}, "too_short"),
        (8, {"snr_db": -3}, "too_noisy"),
        (8, {"clipped": True}, "clipped"),
        (8, {"clipped": True, "snr_db": -3, "gates": ()}, None),
    ],
)
def test_the_bundles_gates_give_reasons(steps, conditions, reason):
    (found,) = admissions([1] * steps + [0] * 10, hop=4, **conditions).values()
    assert found.reason == reason
