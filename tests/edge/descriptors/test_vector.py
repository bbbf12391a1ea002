import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

from voxgauge.descriptors import CLIP_SAMPLES, NAMES, describe, latest_speech
from voxgauge.descriptors.denoise import denoise

SECONDS = np.arange(CLIP_SAMPLES) / 16_000


@pytest.fixture
def clip(speech):
    return speech[20_000 : 20_000 + CLIP_SAMPLES]


def by_name(samples):
    return dict(zip(NAMES, describe(samples.astype(np.float32)), strict=True))


def buzz(hz):
    return sum(np.sin(2 * np.pi * hz * n * SECONDS) / n for n in range(1, 12))


def test_there_are_517_with_different_names(clip):
    assert len(set(NAMES)) == len(describe(clip)) == 517


def test_gain_changes_nothing(clip):
    np.testing.assert_allclose(describe(clip / 1000), describe(clip), atol=1e-3)


def test_a_telephone_rate_changes_little(clip):
    narrow = soxr.resample(soxr.resample(clip, 16_000, 8000), 8000, 16_000)
    assert np.median(np.abs(describe(narrow) / describe(clip) - 1)) < 0.01


def test_the_names_mean_what_they_say():
    syllables = np.maximum(np.sin(2 * np.pi * 4 * SECONDS), 0)
    steady, spoken = by_name(buzz(300) * (SECONDS > 0.2)), by_name(buzz(150) * syllables)
    assert steady["pitch_median"] == pytest.approx(12, abs=0.1)  # Semitones above 150 Hz.
    assert spoken["pitch_median"] == pytest.approx(0, abs=0.1)
    assert (steady["voiced_runs"], spoken["voiced_runs"]) == (1, 4)
    assert max((n for n in NAMES if "envelope_mod" in n), key=spoken.get).endswith("_4hz")
    assert steady["centroid_mean"] > spoken["centroid_mean"]
    assert steady["shimmer_order1"] < spoken["shimmer_order1"]


def test_denoising_removes_noise_and_spares_clean_sound():
    clean = (buzz(150) * (SECONDS > 0.5)).astype(np.float32)
    noise = np.random.default_rng(0).normal(0, 0.3, CLIP_SAMPLES).astype(np.float32)
    assert np.var(denoise(clean + noise)[0] - clean) < 0.6 * noise.var()
    np.testing.assert_allclose(denoise(clean)[0], clean, atol=1e-4)


@given(st.integers(0, CLIP_SAMPLES), st.integers(0, 3000), st.floats(-1, 1, width=32))
def test_any_click_or_silence_gives_finite_values(start, length, level):
    samples = np.zeros(CLIP_SAMPLES, np.float32)
    samples[start : start + length] = level
    assert np.isfinite(describe(samples).astype(np.float16)).all()


@given(st.integers(0, 31))
def test_the_described_second_ends_with_the_speech(last):
    window = np.repeat(np.arange(1, 33, dtype=np.float32), 1024).reshape(32, 1024)
    second = latest_speech(window, np.arange(32) == last)
    assert len(second) == CLIP_SAMPLES
    assert second[-1] == min(last + 2, 32)
