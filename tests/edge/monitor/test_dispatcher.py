from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import asdict
from support.records import time_at
from support.voices import in_a_room, larger_speaker, vowel

from voxgauge.messages import Malformed, Score, SessionResult, SessionState, Summary, Voice

RATE = 16_000
NOTHING = np.zeros(0, np.float32)


def span_s(summary):
    return tuple((time - time_at(0)).total_seconds() for time in (summary.start, summary.end))


def test_minutes_with_speech_are_the_same_for_any_blocks_and_named_by_the_stream(
    new_device, speech
):
    def minutes(parts, stream_id):
        device = new_device(stream_id=stream_id)
        device.hear(NOTHING, gap_s=50)
        device.hear(speech, parts=parts)
        device.hear(speech[: 5 * RATE], gap_s=120)
        device.finish()
        return device.sent(Summary)

    whole = minutes(1, "a")
    assert [span_s(each)[0] for each in whole] == [0, 60, 180]
    assert minutes(301, "a") == whole
    assert len({each.id for each in whole + minutes(1, "b")}) == 6


def test_a_timed_session_ends_on_its_sample_and_hears_nothing_from_before(device, speech):
    device.hear(speech[: 2 * RATE])
    device.obey("start", label="trial", duration_s=2.5)
    device.hear(np.zeros(4 * RATE, np.float32))
    minute, trial = device.sent(Summary)
    assert (minute.kind, span_s(minute), minute.reason) == ("minute", (0, 2), None)
    assert (trial.label, span_s(trial), trial.reason) == ("trial", (2, 4.5), "no_speech")
    states = [(each.state, each.offset_s, each.ended_by) for each in device.sent(SessionState)]
    assert states == [("active", 2, None), ("idle", 4.5, "duration")]
    assert [asdict(each) for each in device.sent(SessionResult)] == [asdict(trial)]


def test_a_forgotten_session_ends_even_without_audio(device):
    device.obey("start")
    device.hear(NOTHING, gap_s=1000)
    (session,) = device.sent(Summary)
    assert (span_s(session), session.timed_out, session.ended_by) == ((0, 100), True, "limit")


@pytest.mark.parametrize("parts", [1, 37])
def test_a_session_ends_after_silence_and_speech_puts_that_off(new_device, speech, parts):
    device = new_device(silence_s=5)
    device.obey("start")
    device.hear(np.pad(speech, (0, 10 * RATE)), parts=parts)
    (session,) = device.sent(Summary)
    assert span_s(session)[1] == pytest.approx(device.sent(Score)[-1].offset_s + 5, abs=1)
    assert span_s(session)[1] > 20
    assert (session.ended_by, session.cut_short, session.timed_out) == ("silence", False, False)
    assert sum(share.speech_s for share in session.kinds.values()) == pytest.approx(
        session.speech_s
    )
    assert [stretch.start_s for stretch in session.course] == [0, 15]
    assert any(score.pitch_hz for score in device.sent(Score))


def test_a_task_is_followed_ten_times_a_second_and_ends_by_itself(device):
    assert device.obey("start", task="Vowel")[-1].task == "vowel"
    assert device.sessions.wanted_s == pytest.approx(0.1)
    device.hear(in_a_room(vowel(3, 140), margin_s=6)[5 * RATE :], parts=100)
    (result,) = device.sent(SessionResult)
    assert (result.task, result.ended_by, result.repetitions) == ("vowel", "finished", 1)
    assert result.longest_vowel_s == pytest.approx(3, abs=0.2)
    start_s, end_s = span_s(result)
    pulses = device.sent(Voice)
    assert len(pulses) == pytest.approx(10 * (end_s - start_s), abs=2)
    assert pulses[25].pitch_hz == pytest.approx(140, rel=0.03)
    assert device.sent(SessionState)[-1].ended_by == "finished"


def test_a_session_without_a_task_does_not_wake_the_loop_more_often(device, speech):
    device.obey("start")
    assert device.sessions.wanted_s > 0.9
    device.hear(speech[: 2 * RATE])
    assert not device.sent(Voice)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"task": "singing"}, "no task 'singing'"),
        ({"task": "reading"}, "needs a prompt"),
        ({"reference": "a.wav"}, "hearing model"),
    ],
)
def test_a_refused_start_leaves_the_session_running(device, fields, cause):
    (running,) = device.obey("start")
    (answer,) = device.obey("start", id="b", **fields)
    assert (answer.id, answer.session, cause in answer.error) == ("b", running.session, True)


@pytest.mark.parametrize(
    ("interrupt", "ended_by"),
    [
        (lambda device: device.obey("mute"), "mute"),
        (lambda device: device.obey("enroll"), "setup"),
        (lambda device: device.finish("shutdown"), "shutdown"),
        (lambda device: device.dispatcher.lose_microphone(), "microphone"),
    ],
)
def test_an_interrupted_session_says_why_and_keeps_its_speech(device, speech, interrupt, ended_by):
    device.obey("start")
    device.hear(speech[: 4 * RATE])
    messages = interrupt(device)
    (result,) = (each for each in messages if type(each) is SessionResult)
    assert (result.ended_by, result.cut_short, result.score > 0) == (ended_by, True, True)
    assert (messages[-1].ended_by, messages[-1].session) == (ended_by, None)


@pytest.mark.parametrize("lost", [{}, {"gap_s": 0.5}, {"overdue_s": 1.0}])
def test_a_trial_that_missed_some_of_its_audio_gets_no_score(new_device, speech, lost):
    device = new_device(model="hearing")
    device.obey("start", label="aid A", sentence="s1", snr=-5)
    device.hear(speech[: 2 * RATE])
    device.hear(NOTHING, **lost)
    device.obey("stop")
    (trial,) = device.sent(Summary)
    assert (trial.method, trial.sentence, trial.snr) == ("blind", "s1", -5)
    expected = (True, "cut_short", True) if lost else (False, None, False)
    assert (trial.cut_short, trial.reason, trial.score is None) == expected


def test_a_second_voice_in_a_recording_takes_back_its_earlier_minutes(new_device, speech):
    device = new_device(recording=True)
    device.hear(np.tile(speech, 3))
    (first,) = device.sent(Summary)
    device.hear(larger_speaker(speech))
    device.finish()
    _, again, last = device.sent(Summary)
    assert (again.id, first.score > 0) == (first.id, True)
    assert {(each.score, each.reason) for each in (again, last)} == {(None, "two_voices")}


def test_a_repeated_command_is_answered_but_not_obeyed(device, speech):
    commands = [("start", {}), ("resend", {"from_seq": 7}), ("reset_baseline", {})]
    first = [device.obey(action, id=action, **fields) for action, fields in commands]
    device.hear(speech[:RATE])
    assert [device.obey(action, id=action, **fields) for action, fields in commands] == first
    assert (device.resent, len(device.asked)) == ([7], 1)


def test_a_late_repeat_gets_its_first_answer_and_then_the_present(device):
    (first,) = device.obey("start", id="a", label="one")
    assert device.obey("stop")[-1].label == "one"
    again, now = device.obey("start", id="a", label="one")
    assert (again, now.state, now.id) == (first, "idle", None)


def test_a_malformed_command_does_not_use_up_its_id(device):
    (answer,) = device.dispatcher.obey(Malformed("why", "a"))
    assert (answer.id, answer.action, answer.error) == ("a", None, "why")
    assert device.obey("start", id="a")[-1].state == "active"


def test_muted_speech_is_not_scored_but_takes_time(device, speech):
    assert device.obey("mute")[-1].state == "muted"
    assert device.hear(speech[: 10 * RATE]) == []
    device.obey("unmute")
    device.hear(speech[: 4 * RATE])
    assert device.sent(Score)[0].offset_s > 10


STEPS = st.one_of(
    st.fixed_dictionaries({"action": st.sampled_from(["start", "stop", "mute", "unmute"])}),
    st.fixed_dictionaries({"action": st.just("start"), "duration_s": st.floats(0.001, 5)}),
    st.tuples(st.integers(0, 2 * RATE), st.sampled_from([0, 0, 0.1, 59, 130])),
)


@settings(max_examples=25)
@given(steps=st.lists(STEPS, max_size=10))
def test_summaries_never_overlap_and_each_session_gives_one(new_device, speech, steps):
    device = new_device()
    for step in steps:
        if isinstance(step, dict):
            device.obey(**step)
        else:
            device.hear(speech[RATE : RATE + step[0]], gap_s=step[1])
        assert 0 < device.sessions.wanted_s < 1.1
    device.finish()
    summaries = device.sent(Summary)
    assert all(earlier.end <= later.start for earlier, later in pairwise(summaries))
    assert len({each.id for each in summaries}) == len(summaries)
    starts = sum(isinstance(step, dict) and step["action"] == "start" for step in steps)
    assert sum(each.ended_by is not None for each in summaries) == starts
    assert len(device.sent(SessionResult)) == starts
