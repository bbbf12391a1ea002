import numpy as np
import pytest
import soxr

from voxgauge import AudioError
from voxgauge.sources.pcm_check import PcmCheck


def pcm(*channels):
    return (np.clip(np.stack(channels, axis=1), -1, 0.9999) * 32768).astype("<i2").tobytes()


def wide(samples):
    return (samples.astype(float) * 2**31).astype("<i4")


def pipe(data, channels):
    check = PcmCheck(channels)
    for start in range(0, len(data), 4097):
        check.push(data[start : start + 4097])


@pytest.fixture(scope="module", params=[16_000, 48_000])
def voice(request, speech):
    return soxr.resample(speech[:128_000], 16_000, request.param)


@pytest.mark.parametrize(
    ("encode", "channels", "cure"),
    [
        (lambda x: pcm(x, x), 1, "--channels 2"),
        (lambda x: pcm(x, 0 * x), 1, "--channels 2"),
        (lambda x: pcm(x, np.roll(x, 9) / 2), 1, "--channels 2"),
        (lambda x: wide(x).tobytes(), 1, "16-bit"),
        (lambda x: np.repeat(wide(x), 2).tobytes(), 2, "16-bit"),
        (lambda x: (wide(x) >> 16 << 16).tobytes(), 1, "16-bit"),
        (lambda x: np.repeat(wide(x) >> 16 << 16, 2).tobytes(), 2, "16-bit"),
        (lambda x: wide(x).view("u1").reshape(-1, 4)[:, 1:].tobytes(), 1, "16-bit"),
        (lambda x: x.astype("<f4").tobytes(), 1, "16-bit"),
    ],
)
def test_other_formats_are_refused_with_the_cure(voice, encode, channels, cure):
    with pytest.raises(AudioError, match=cure):
        pipe(encode(voice), channels)


def test_honest_streams_pass_however_they_sound(voice):
    hiss = np.random.default_rng(0).normal(0, 0.2, len(voice))
    for mono in (voice, 100 * voice, np.round(128 * voice) / 128, hiss, 9 * hiss, 0 * voice):
        pipe(pcm(mono), 1)
        pipe(pcm(mono, voice), 2)
