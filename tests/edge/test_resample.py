import numpy as np
import pytest

from voxgauge import AudioError
from voxgauge.resample import Resampler


def tone(rate, hz=1000):
    return 0.5 * np.sin(2 * np.pi * hz * np.arange(rate) / rate)


def converted(block, rate=16_000):
    resampler = Resampler(rate)
    resampler.write(block)
    return np.r_[resampler.read(4096), resampler.read(4096), resampler.drain()]


@pytest.mark.parametrize("rate", [8000, 11_025, 16_000, 44_100, 48_000, 96_000])
def test_every_rate_gives_the_same_tone_at_the_same_time(rate):
    samples = converted(tone(rate), rate)
    assert len(samples) == 16_000
    np.testing.assert_allclose(samples[500:-500], tone(16_000)[500:-500], atol=5e-3)


@pytest.mark.parametrize("other", [0 * tone(16_000), -tone(16_000), tone(16_000, 50) / 9 + 0.6])
def test_a_dead_inverted_or_humming_channel_does_not_spoil_the_other(other):
    samples = converted(np.stack([other, tone(16_000)], axis=1))
    np.testing.assert_allclose(np.abs(samples), np.abs(tone(16_000)), atol=1e-6)


@pytest.mark.parametrize("kind", [np.int16, np.int32])
def test_integers_are_scaled(kind):
    block = (tone(16_000) * np.iinfo(kind).max).astype(kind)
    np.testing.assert_allclose(converted(block), tone(16_000), atol=1e-4)


def test_the_caller_may_reuse_its_buffer():
    resampler, block = Resampler(16_000), np.ones(8, np.float32)
    resampler.write(block)
    block[:] = 0
    assert resampler.drain().all()


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        (np.array([0.0, np.nan]), "NaN"),
        (np.array([np.inf]), "infinite"),
        (np.zeros((2, 4000)), r"\(frames, channels\)"),
        (np.zeros(4, np.uint8), "uint8"),
    ],
)
def test_a_refused_block_names_the_cause_and_changes_nothing(block, cause):
    resampler = Resampler(16_000)
    resampler.write(np.ones(8))
    with pytest.raises(AudioError, match=cause):
        resampler.write(block)
    assert resampler.received == 8


@pytest.mark.parametrize("rate", [0, 48, 1e7, float("nan")])
def test_impossible_rates_are_refused(rate):
    with pytest.raises(AudioError, match="sample rate"):
        Resampler(rate)
