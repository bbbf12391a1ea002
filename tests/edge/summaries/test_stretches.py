import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxgauge import Result
from voxgauge.results import by_kind
from voxgauge.summaries.stretches import CourseTally


def course(hop_s, utterances):
    """Each utterance is (pause before it, length, score)."""
    tally, now_s = CourseTally(0), 0.0
    for pause_s, length_s, score in utterances:
        start_s, now_s = now_s + pause_s, now_s + pause_s + length_s
        for hop in range(int(start_s // hop_s), int(now_s // hop_s) + 1):
            speech_s = max(min(now_s, (hop + 1) * hop_s) - max(start_s, hop * hop_s), 0)
            tally.add(Result(model="m", offset_s=(hop + 1) * hop_s, score=score, speech_s=speech_s))
    return tally.finish(now_s + hop_s)


@pytest.mark.parametrize("hop_s", [0.256, 0.96])
def test_words_and_halting_sentences_in_one_minute_are_told_apart(hop_s):
    words = [(1.3, 0.6, 80)] * 12
    sentence = [(3, 1.1, 60), (0.4, 0.9, 60), (0.5, 1.2, 60)]
    kinds = by_kind(course(hop_s, words + sentence * 4))
    assert kinds["words"].score == pytest.approx(80, abs=1)
    assert kinds["connected"].score == pytest.approx(60)


@given(st.lists(st.tuples(st.floats(0, 3000), st.floats(0.2, 9), st.floats(0, 100)), max_size=40))
def test_a_course_is_short_and_loses_no_speech(utterances):
    stretches = course(0.96, utterances)
    assert len(stretches) <= 24
    assert all(each.start_s < each.end_s for each in stretches)
    shares = by_kind(stretches).values()
    assert sum(each.speech_s for each in shares) == pytest.approx(sum(u[1] for u in utterances))
    points = sum(length_s * score for _, length_s, score in utterances)
    assert sum(each.score * each.speech_s for each in shares) == pytest.approx(points, abs=1e-6)
