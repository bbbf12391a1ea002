import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support.voices import AH, EE, OO, RATE, vowel

from voxgauge.voice.frames import LEAD_SAMPLES, PITCH, analyse, voiced_frames

SAMPLES = LEAD_SAMPLES + 8 * 1024


@given(st.floats(70, 500), st.sampled_from([AH, EE, OO]), st.floats(-70, -5))
@example(158.5, AH, -5.0)
def test_pitch_is_found_for_any_voice_at_any_level(hz, formants, level_dbfs):
    samples = vowel(SAMPLES / RATE + 0.01, hz, formants, tremor=0, level_dbfs=level_dbfs)
    frames = analyse(samples[:SAMPLES].astype(np.float32))
    assert voiced_frames(frames).all()
    assert 2 ** (np.median(frames[:, PITCH]) / 12) == pytest.approx(hz, rel=0.01)


@pytest.mark.parametrize("level", [0, 0.1, 2.0**30])
def test_noise_and_silence_have_no_pitch(level):
    frames = analyse(np.random.default_rng(0).normal(0, level, SAMPLES).astype(np.float32))
    assert np.isfinite(frames).all()
    assert not voiced_frames(frames).any()
