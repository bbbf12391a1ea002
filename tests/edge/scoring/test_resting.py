"""A scorer that rests in a steady room gives the results of one that never does."""

import numpy as np
import pytest
import soxr

from voxgauge import Scorer
from voxgauge.features import SAMPLE_RATE, FeatureStreams
from voxgauge.gate.detector import SpeechDetector
from voxgauge.gate.room import RoomWatch


def room(seconds, rate, channels=1):
    return np.random.default_rng(0).normal(0, 1e-3, (round(seconds * rate), channels))


def with_voice(samples, speech, rate, at_s, *, snr_db=20.0, channel=0):
    voice = soxr.resample(speech[: 3 * SAMPLE_RATE], SAMPLE_RATE, rate)
    start, samples = round(at_s * rate), samples.copy()
    samples[start : start + len(voice), channel] += voice / voice.std() * 10 ** (snr_db / 20 - 3)
    return samples


def results(samples, rate, models="clarity", block=None):
    scorer, block = Scorer(rate, models=models, include_declined=True), block or len(samples)
    pushed = [scorer.push(samples[at : at + block]) for at in range(0, len(samples), block)]
    return [result for each in (*pushed, scorer.flush()) for result in each]


def assert_same_as_awake(monkeypatch, *arguments):
    rested = results(*arguments)
    monkeypatch.setattr(RoomWatch, "steady_until", lambda *_: False)
    awake = results(*arguments)
    assert any(each.speech_s for each in awake)
    assert [each.offset_s for each in rested] == pytest.approx([each.offset_s for each in awake])
    # The int8 networks turn the last bit of a sample into about this much.
    for one, other in zip(rested, awake, strict=True):
        assert one.reason == other.reason
        assert one.speech_s == pytest.approx(other.speech_s, abs=0.07)
        assert one.score == pytest.approx(other.score, abs=2)


@pytest.mark.parametrize("channels", [1, 2])
def test_a_steady_room_is_not_analysed_however_long_it_lasts(monkeypatch, channels):
    analysed, push = [], FeatureStreams.push
    scorer = Scorer(48_000, include_declined=True)
    monkeypatch.setattr(
        FeatureStreams, "push", lambda self, hop: analysed.append(len(hop)) or push(self, hop)
    )
    found = scorer.push(room(60, 48_000, channels) + 0.05)
    assert {each.reason for each in found} == {"no_speech"}
    assert len(found) == 62
    assert sum(analysed) < 10 * SAMPLE_RATE


@pytest.mark.parametrize(
    ("rate", "models"),
    [(48_000, "clarity"), (44_100, ["cnn", "lstm"]), (8000, ["clarity", "cnn"]), (16_001, "lstm")],
)
def test_speech_after_a_rest_is_rated_as_without_it(monkeypatch, speech, rate, models):
    samples = with_voice(with_voice(room(40, rate), speech, rate, 1), speech, rate, 33.3)
    assert_same_as_awake(monkeypatch, samples, rate, models)


def test_the_gate_sees_the_same_frames_after_a_rest(monkeypatch, speech):
    samples = with_voice(room(25, 44_100), speech, 44_100, 1, snr_db=55)
    windows, detect = [], SpeechDetector.detect

    def keep(self, least_presence):
        windows.append(self._frames.last(128).copy())
        return detect(self, least_presence)

    monkeypatch.setattr(SpeechDetector, "detect", keep)
    for seconds in (11, 25):
        windows.clear()
        results(samples[: seconds * 44_100], 44_100)
        rested = list(windows)
        with monkeypatch.context() as awake:
            awake.setattr(RoomWatch, "steady_until", lambda *_: False)
            results(samples[: seconds * 44_100], 44_100)
        assert len(rested) < len(windows) / 2
        np.testing.assert_allclose(rested[-1], windows[-1], atol=1e-3)


def test_a_voice_as_soft_as_the_hiss_is_heard_under_a_loud_rumble(monkeypatch, speech):
    rumble = 0.1 * np.sin(2 * np.pi * 31 * np.arange(24 * 48_000) / 48_000)[:, None]
    samples = with_voice(room(24, 48_000), speech, 48_000, 19, snr_db=-3) + rumble
    assert_same_as_awake(monkeypatch, samples, 48_000)


def test_a_voice_on_the_other_channel_ends_a_rest(monkeypatch, speech):
    samples = with_voice(room(20, 48_000, 2) * [3, 1], speech, 48_000, 15, snr_db=30, channel=1)
    assert_same_as_awake(monkeypatch, samples, 48_000)


@pytest.mark.parametrize("block", [441, 7056, 100_003])
def test_block_sizes_change_nothing_around_a_rest(speech, block):
    samples = with_voice(room(24, 44_100, 2), speech, 44_100, 12.2)
    assert results(samples, 44_100, block=block) == results(samples, 44_100)
