from contextlib import closing
from datetime import timedelta
from types import SimpleNamespace

from support.records import EPOCH, MICROPHONE, summary

from voxgauge.messages import Day, Trend
from voxgauge.models.bundle import Bundle
from voxgauge.monitor import digests
from voxgauge.practice import PlanBook
from voxgauge.store import Store


def test_minutes_reach_the_day_at_once_and_the_trend_within_ten(tmp_path, monkeypatch):
    spec, received = Bundle.find("cnn").spec, []
    clock = SimpleNamespace(time=EPOCH.timestamp)
    monkeypatch.setattr(digests, "time", clock)

    def after_minute(minute, *, spoken=True):
        clock.time = (EPOCH + timedelta(minutes=minute + 1)).timestamp
        if spoken:
            fields = {"model_version": spec.version, "speaker": "enrolled"}
            store.add(
                [summary(minute, start=EPOCH + timedelta(minutes=minute), **fields)], MICROPHONE
            )
            shown.note_minute()
        received.clear()
        shown.refresh()
        return {type(message) for message in received} & {Day, Trend}

    with closing(Store(tmp_path)) as store:
        receiver = SimpleNamespace(receive=received.append)
        shown = digests.Digests(store, {"cnn": spec}, PlanBook(), receiver)
        shown.refresh()
        assert after_minute(0) == {Day, Trend}
        assert after_minute(1) == after_minute(2) == {Day}
        assert after_minute(9, spoken=False) == set()
        assert after_minute(10, spoken=False) == {Trend}
        assert after_minute(30, spoken=False) == set()
