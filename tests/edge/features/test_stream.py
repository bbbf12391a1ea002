import numpy as np
import pytest
import python_speech_features as reference
from hypothesis import given
from hypothesis import strategies as st

from voxgauge.features import FeatureStreams, FrontEnd, extract
from voxgauge.features.filters import mel_filters
from voxgauge.features.stages import Spectra

PAPERS = FrontEnd(range_db=None)
REFERENCE_DEFAULTS = FrontEnd(
    frame_samples=400,
    hop_samples=160,
    fft_samples=512,
    window="rectangular",
    bands=26,
    low_hz=0,
    high_hz=8000,
    range_db=None,
    cepstra=13,
    lifter=22,
    energy_as_c0=True,
)
SIGNAL = np.random.default_rng(0).normal(0, 0.1, 12_000).astype(np.float32)
SIGNAL *= np.abs(np.sin(np.arange(12_000) / 900)).astype(np.float32)


def in_blocks(front_end, cuts):
    streams = FeatureStreams([front_end])
    return np.concatenate([streams.push(block)[0] for block in np.split(SIGNAL, sorted(cuts))])


def after_silence(front_end):
    return np.r_[np.zeros(front_end.frame_samples - front_end.hop_samples), SIGNAL]


cuts = st.lists(st.integers(0, len(SIGNAL)), max_size=12)


@given(cuts)
def test_log_mel_matches_python_speech_features_in_any_blocks(cuts):
    energies, _ = reference.fbank(
        after_silence(PAPERS), 16_000, 0.064, 0.016, 128, 1024, 200, 3800, 0.97,
        lambda length: np.hanning(length + 1)[:-1],
    )  # fmt: skip
    frames = in_blocks(PAPERS, cuts)
    assert len(frames) == len(SIGNAL) // 256
    np.testing.assert_allclose(frames, np.log(energies)[: len(frames)], atol=2e-3)


@given(cuts)
def test_mfcc_matches_python_speech_features_in_any_blocks(cuts):
    frames = in_blocks(REFERENCE_DEFAULTS, cuts)
    assert len(frames) == len(SIGNAL) // 160
    np.testing.assert_allclose(frames, reference.mfcc(after_silence(REFERENCE_DEFAULTS)), atol=2e-3)


@given(cuts)
def test_the_running_peak_does_not_depend_on_blocks(cuts):
    np.testing.assert_allclose(in_blocks(FrontEnd(), cuts), extract(SIGNAL, FrontEnd()), atol=1e-4)


def test_the_running_peak_removes_gain_and_leaves_silence_at_the_floor():
    loud = extract(SIGNAL, FrontEnd())
    np.testing.assert_allclose(extract(SIGNAL / 30, FrontEnd())[4:], loud[4:], atol=1e-3)
    assert loud.max() == pytest.approx(1)
    assert (extract(np.zeros(4096), FrontEnd()) == -1).all()


def test_front_ends_with_one_framing_share_one_transform(monkeypatch):
    calls, push = [], Spectra.push
    monkeypatch.setattr(Spectra, "push", lambda *arguments: calls.append(1) or push(*arguments))
    frames = FeatureStreams([FrontEnd(), FrontEnd(cepstra=40), PAPERS]).push(SIGNAL)
    assert [part.shape[1] for part in frames] == [128, 40, 128]
    assert len(calls) == 1


def test_slaney_filters_have_unit_area_and_are_evenly_spaced_below_1_khz():
    spec = FrontEnd(fft_samples=8192, filters="slaney", bands=80, low_hz=0, high_hz=8000)
    filters, bin_hz = mel_filters(spec), 16_000 / 8192
    np.testing.assert_allclose(filters.sum(axis=0) * bin_hz, 1, atol=0.01)
    np.testing.assert_allclose(
        filters.argmax(axis=0)[:26] * bin_hz, np.arange(1, 27) * 37.24, atol=2
    )


@pytest.mark.parametrize(
    "fields", [{"cepstra": 40, "bands": 26}, {"high_hz": 9000}, {"fft_samples": 512}]
)
def test_impossible_front_ends_are_refused(fields):
    with pytest.raises(ValueError, match=r"need"):
        FrontEnd(**fields)
