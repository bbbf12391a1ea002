import numpy as np
import pytest
import soundfile

from voxgauge.features import FrontEnd, extract
from voxgauge_train.data.corpora import Clip
from voxgauge_train.papers.fitting.feature_cache import Augmentation, cached_features


@pytest.fixture
def clip(tmp_path, speech):
    soundfile.write(tmp_path / "a.wav", speech[:48_000], 16_000, "FLOAT")
    return Clip(tmp_path / "a.wav", "a")


def test_one_cache_serves_the_runtimes_log_mel_and_mfcc(tmp_path, clip, speech):
    for front_end in (FrontEnd(), FrontEnd(cepstra=40)):
        expected = extract(speech[:48_000], front_end)
        recording = cached_features([clip], front_end, tmp_path / "cache")[clip.path]
        np.testing.assert_allclose(recording.frames(0, len(expected)), expected, atol=2e-3)
    assert len(list((tmp_path / "cache").iterdir())) == 1


def test_features_are_computed_again_only_when_a_clip_changes(tmp_path, clip, speech):
    heard = []

    def degrade(samples, rng):
        heard.append(len(samples))
        return samples

    arguments = [clip], FrontEnd(), tmp_path / "cache", Augmentation(degrade, (0,), "")
    cached_features(*arguments)
    cached_features(*arguments)
    soundfile.write(clip.path, speech[:32_000], 16_000)
    cached_features(*arguments)
    assert heard == [48_000, 32_000]


def test_damaged_silent_and_tiny_clips_are_left_out(tmp_path, clip, speech):
    (tmp_path / "damaged.wav").write_text("not audio")
    soundfile.write(tmp_path / "silent.wav", np.zeros(16_000), 16_000)
    soundfile.write(tmp_path / "tiny.wav", speech[16_000:16_100], 16_000)
    bad = [Clip(tmp_path / f"{name}.wav", "a") for name in ("damaged", "silent", "tiny")]
    assert list(cached_features([*bad, clip], FrontEnd(), tmp_path / "cache")) == [clip.path]
    assert cached_features(bad, FrontEnd(), tmp_path / "cache") == {}
