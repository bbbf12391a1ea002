import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from voxgauge import AudioError
from voxgauge_train.data.activity import speech_power
from voxgauge_train.data.augment import Acoustics
from voxgauge_train.data.augment.library import read_part


@pytest.fixture(scope="module")
def acoustics():
    return Acoustics([], [])


@settings(max_examples=15)
@given(st.floats(-10, 40), st.integers(0, 999))
def test_degrading_keeps_the_timing_and_gives_the_ratio_asked_for(acoustics, speech, snr_db, seed):
    heard = acoustics.degrade(speech[:32_000], np.random.default_rng(seed), snr_db=snr_db)
    assert len(heard.samples) == 32_000
    assert np.isfinite(heard.samples).all()
    ratio = speech_power(heard.speech) / heard.noise.var()
    assert 10 * np.log10(ratio) == pytest.approx(snr_db, abs=0.1)


def test_clips_cut_from_one_recording_stay_on_one_side(tmp_path):
    rows = ["path,url"]
    for number in range(16):
        soundfile.write(tmp_path / f"{number}.wav", np.full(441, 0.1), 44_100)
        rows.append(f"{number}.wav,source{number // 2}")
    (tmp_path / "manifest.csv").write_text("\n".join(rows))
    training, held_out = (read_part(tmp_path, part) for part in ("training", "held_out"))
    assert (len(training), len(held_out)) == (6, 2)
    assert not training.keys() & held_out.keys()
    assert {clip.shape for clips in held_out.values() for clip in clips} == {(160, 1)}


def test_a_folder_too_small_to_split_is_named(tmp_path):
    with pytest.raises(AudioError, match="needs at least 3"):
        read_part(tmp_path, "held_out")
