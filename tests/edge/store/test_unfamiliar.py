from contextlib import closing
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest
from support.records import EPOCH, MICROPHONE, session

from voxgauge.recordings import list_recordings
from voxgauge.store import Store
from voxgauge.trends import History


@pytest.fixture
def after(tmp_path):
    """Adds monthly visits, one at a time. Those that score under 50 sound unfamiliar."""

    def after(scores):
        with closing(Store(tmp_path, zone=ZoneInfo("UTC"))) as store:
            for month, score in scores.items():
                store.add([session(30 * month, score, unfamiliar_voice=score < 50)], MICROPHONE)
        now = EPOCH + timedelta(30 * max(scores))
        why_not = [each.not_counted for each in list_recordings(tmp_path)]
        return History(tmp_path, now=lambda: now).trend(), why_not

    return after


def test_a_misfiled_recording_moves_nothing(after):
    trend, why_not = after({1: 80, 2: 80, 0: 30, 3: 30, 4: 80, 5: 80})
    assert (trend.baseline, trend.direction) == (80, "stable")
    assert why_not == ["unfamiliar_voice", None, None, "unfamiliar_voice", None, None]


def test_a_voice_that_has_changed_counts_from_its_second_day(after):
    trend, _ = after({0: 80, 1: 80, 2: 80, 3: 35})
    assert (trend.direction, trend.doubt) == ("insufficient_data", "speech_left_out")
    trend, why_not = after({4: 35})
    assert (trend.direction, why_not) == ("declining", [None] * 5)


def test_the_order_of_adding_does_not_matter(after):
    assert after({2: 35, 0: 80, 1: 35})[1] == [None] * 3
