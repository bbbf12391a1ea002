from contextlib import closing
from datetime import timedelta

import pytest
from support.records import EPOCH, summary

from voxgauge.models.bundle import Bundle
from voxgauge.store import Store
from voxgauge.trend import current_trend

STEADY = [70, 72, 69, 71, 68]


@pytest.fixture
def trend_of(tmp_path):
    spec = Bundle.find("cnn").spec

    def trend(scores, *, recorded=True, days_later=0, **fields):
        fields = {"model_version": spec.version} | fields
        with closing(Store(tmp_path)) as store:
            days = [
                summary(day, start=EPOCH + timedelta(day), score=score, **fields)
                for day, score in enumerate(scores)
            ]
            store.add(days, source="USB", recorded=recorded)
            return current_trend(store, spec, EPOCH + timedelta(len(scores) + days_later))

    return trend


@pytest.mark.parametrize(
    ("later", "direction"),
    [
        ([71, 69, 70, 73, 68], "stable"),
        ([80, 82, 79, 81, 78], "improving"),
        ([60, 62, 59, 61, 58], "declining"),
        ([95, 60, 90, 65, 90], "stable"),
    ],
)
def test_a_change_must_exceed_the_variation_between_days(trend_of, later, direction):
    trend = trend_of(STEADY + later)
    assert (trend.direction, trend.baseline) == (direction, 70)
    assert trend.interval[0] < trend.score < trend.interval[1]
    assert trend.change == pytest.approx(trend.score - 70)


@pytest.mark.parametrize(
    ("scores", "circumstances"),
    [
        ([], {}),
        (STEADY + [20] * 4, {}),
        (STEADY * 2, {"days_later": 15}),
        (STEADY * 2, {"recorded": False}),
        (STEADY * 2, {"speech_s": 5}),
        (STEADY * 2, {"model_version": "older"}),
    ],
)
def test_it_does_not_guess(trend_of, scores, circumstances):
    trend = trend_of(scores, **circumstances)
    assert (trend.direction, trend.change) == ("insufficient_data", None)


def test_sessions_at_a_microphone_count_as_practice(trend_of):
    assert trend_of(STEADY * 2, recorded=False, kind="session").direction == "stable"
