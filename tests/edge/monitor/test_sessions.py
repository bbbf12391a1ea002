from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.records import time_at

from voxgauge import Scorer
from voxgauge.messages import Command, Score, SessionState, Summary
from voxgauge.monitor.sessions import Listener
from voxgauge.sources import Block

RATE = 16_000


@pytest.fixture(scope="module")
def new_listener():
    scorer = Scorer(include_declined=True)

    def new(stream_id="test", **options):
        scorer.reset(RATE)
        return Listener(
            scorer, stream_id=stream_id, time_at=time_at, session_limit_s=100, **options
        )

    return new


def block(samples, gap_s=0.0):
    return Block(samples[:, None], RATE, gap_s)


def only(kind, messages):
    return [message for message in messages if isinstance(message, kind)]


def span_s(summary):
    return tuple((time - time_at(0)).total_seconds() for time in (summary.start, summary.end))


def test_minutes_with_speech_are_the_same_for_any_blocks_and_named_by_the_stream(
    new_listener, speech
):
    def minutes(parts, stream_id):
        listener = new_listener(stream_id)
        messages = listener.hear(block(speech[:0], gap_s=50))
        for part in np.array_split(speech, parts):
            messages += listener.hear(block(part))
        messages += listener.hear(block(speech[: 5 * RATE], gap_s=120))
        return only(Summary, messages + listener.finish())

    whole = minutes(1, "a")
    assert [span_s(each)[0] for each in whole] == [0, 60, 180]
    assert minutes(301, "a") == whole
    assert len({each.id for each in whole + minutes(1, "b")}) == 6


def test_a_timed_session_ends_on_its_sample_and_hears_nothing_from_before(new_listener, speech):
    listener = new_listener()
    messages = listener.hear(block(speech[: 2 * RATE]))
    messages += listener.obey(Command(action="start", label="trial", duration_s=2.5))
    messages += listener.hear(block(np.zeros(4 * RATE, np.float32)))
    minute, trial = only(Summary, messages)
    assert (minute.kind, span_s(minute), minute.reason) == ("minute", (0, 2), None)
    assert (trial.label, span_s(trial), trial.reason) == ("trial", (2, 4.5), "no_speech")
    states = [(each.state, each.offset_s) for each in only(SessionState, messages)]
    assert states == [("active", 2), ("idle", 4.5)]


def test_a_forgotten_session_ends_even_without_audio(new_listener, speech):
    listener = new_listener()
    listener.obey(Command(action="start"))
    (session,) = only(Summary, listener.hear(block(speech[:0], gap_s=1000)))
    assert (span_s(session), session.timed_out) == ((0, 100), True)


@pytest.mark.parametrize("parts", [1, 37])
def test_a_session_ends_after_silence_and_speech_puts_that_off(new_listener, speech, parts):
    listener = new_listener(session_silence_s=5)
    messages = listener.obey(Command(action="start"))
    for part in np.array_split(np.pad(speech, (0, 10 * RATE)), parts):
        messages += listener.hear(block(part))
    (session,) = only(Summary, messages)
    assert span_s(session)[1] == pytest.approx(only(Score, messages)[-1].offset_s + 5, abs=1)
    assert span_s(session)[1] > 20
    assert (session.timed_out, session.speaker) == (False, "unverified")
    assert sum(share.speech_s for share in session.kinds.values()) == pytest.approx(
        session.speech_s
    )
    assert [stretch.start_s for stretch in session.course] == [0, 15]
    assert any(score.pitch_hz for score in only(Score, messages))


def test_a_repeated_command_is_answered_but_not_obeyed(new_listener, speech):
    listener = new_listener()
    first = listener.obey(Command(action="start", id="a"))
    listener.hear(block(speech[:RATE]))
    assert listener.obey(Command(action="start", id="a")) == first


def test_a_late_repeat_gets_its_first_answer_and_then_the_present(new_listener):
    listener = new_listener()
    (first,) = listener.obey(Command(action="start", id="a", label="one"))
    assert listener.obey(Command(action="stop"))[-1].label == "one"
    again, now = listener.obey(Command(action="start", id="a", label="one"))
    assert (again, now.state, now.id) == (first, "idle", None)


def test_muted_speech_is_not_scored_but_takes_time(new_listener, speech):
    listener = new_listener()
    assert listener.obey(Command(action="mute"))[-1].state == "muted"
    assert listener.hear(block(speech[: 10 * RATE])) == []
    listener.obey(Command(action="unmute"))
    assert only(Score, listener.hear(block(speech[: 4 * RATE])))[0].offset_s > 10


STEPS = st.one_of(
    st.builds(Command, action=st.sampled_from(["start", "stop", "mute", "unmute"])),
    st.builds(Command, action=st.just("start"), duration_s=st.floats(0.001, 5)),
    st.tuples(st.integers(0, 3 * RATE), st.sampled_from([0, 0, 0.1, 59, 130])),
)


@settings(max_examples=25)
@given(steps=st.lists(STEPS, max_size=10))
def test_summaries_never_overlap_and_each_session_gives_one(new_listener, speech, steps):
    listener = new_listener()
    messages = []
    for step in steps:
        if isinstance(step, Command):
            messages += listener.obey(step)
        else:
            messages += listener.hear(block(speech[RATE : RATE + step[0]], step[1]))
        assert 0 < listener.wanted_s < 1.1
    summaries = only(Summary, messages + listener.finish())
    assert all(earlier.end <= later.start for earlier, later in pairwise(summaries))
    assert len({each.id for each in summaries}) == len(summaries)
    starts = sum(isinstance(step, Command) and step.action == "start" for step in steps)
    assert sum(each.kind == "session" for each in summaries) == starts
