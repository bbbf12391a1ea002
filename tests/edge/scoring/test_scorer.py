from functools import cache

import numpy as np
import parselmouth
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from parselmouth.praat import call
from scipy import ndimage, signal

from voxgauge import AudioError, BundleError, Scorer
from voxgauge.models.backend import CPU
from voxgauge.models.bundle import Bundle, shipped_models
from voxgauge.scoring.runner import Runner
from voxgauge.scoring.speech import SpeechScorer
from voxgauge.scoring.verdict import Tally

RATE = 16_000
MODELS = shipped_models()
SPEECH_MODELS = [name for name in MODELS if Bundle.find(name).spec.kind == "speech"]
every_model = pytest.mark.parametrize("model", SPEECH_MODELS)


@cache
def scorer_for(*models):
    return Scorer(models=models, include_declined=True)


def results(blocks, models, rate=RATE):
    scorer = scorer_for(*models)
    scorer.reset(rate)
    return [result for block in blocks for result in scorer.push(block)] + scorer.flush()


def verdict(samples, model):
    return Tally(scorer_for(model).specs[model].scale, results([samples], [model])).verdict()


def hiss(count, level):
    return np.random.default_rng(0).normal(0, level, count)


@settings(max_examples=10)
@given(st.lists(st.integers(0, 3 * 44_100), max_size=30))
def test_block_sizes_change_nothing(speech, cuts):
    samples = soxr.resample(speech[: 3 * RATE], RATE, 44_100)
    stereo = np.stack([hiss(len(samples), 1e-3), samples], axis=1)
    whole = results([stereo], MODELS, 44_100)
    assert any(result.score for result in whole)
    assert results(np.split(stereo, sorted(cuts)), MODELS, 44_100) == whole


@every_model
def test_other_models_do_not_change_a_models_results(speech, model):
    alone = results([speech[:100_000]], [model])
    together = [result for result in results([speech[:100_000]], MODELS) if result.model == model]
    assert [(r.offset_s, r.reason) for r in together] == [(r.offset_s, r.reason) for r in alone]
    assert [r.score or 0 for r in together] == pytest.approx([r.score or 0 for r in alone], abs=1)


def every_model_but(*short):
    """These models' weights miss the mark, as docs/models.md says. Better ones must unlist them."""
    miss = pytest.mark.xfail(reason="a stated limit of this model", strict=True)
    cases = [pytest.param(model, marks=[miss] * (model in short)) for model in SPEECH_MODELS]
    return pytest.mark.parametrize("model", cases)


@every_model
def test_a_clear_voice_is_typical_at_any_gain(speech, model):
    clean = verdict(speech, model)
    assert clean.severity == "typical"
    assert sum(clean.probabilities.values()) == pytest.approx(1)
    assert 0.6 < clean.speech_s * RATE / len(speech) < 1
    assert verdict(speech / 10, model).score == pytest.approx(clean.score, abs=1)


@every_model
def test_noise_moves_a_clear_voice_by_five_points_at_most(speech, model):
    noisy = speech + hiss(len(speech), speech.std() / 10 ** (10 / 20))
    assert verdict(noisy, model).score == pytest.approx(verdict(speech, model).score, abs=5)


def slurred(samples):
    """At the same pace, with each sound smeared over its neighbours."""
    stft = signal.ShortTimeFFT(signal.windows.hann(512, sym=False), 128, RATE)
    spectra = stft.stft(samples)
    smeared = ndimage.gaussian_filter1d(np.abs(spectra), 6, axis=1)
    return stft.istft(smeared * np.exp(1j * np.angle(spectra)))


def clear_and_drawled(speech, model):
    """Twice as slow, through a phase vocoder that blurs it a little."""
    stft = signal.ShortTimeFFT(signal.windows.hann(512, sym=False), 128, RATE)
    spectra = stft.stft(speech[: 8 * RATE])
    source = np.arange(2 * spectra.shape[1] - 2) // 2
    turns = np.diff(np.angle(spectra), axis=1)[:, source]
    slow = stft.istft(np.abs(spectra)[:, source] * np.exp(1j * np.cumsum(turns, axis=1)))
    return verdict(speech[: 8 * RATE], model), verdict(slow, model)


@every_model
def test_a_blurred_drawl_is_scored_and_lower(speech, model):
    clear, drawled = clear_and_drawled(speech, model)
    assert drawled.speech_s > 1.5 * clear.speech_s
    assert drawled.score < clear.score


@every_model_but("lstm")
def test_slurring_costs_ten_points(speech, model):
    part = speech[: 8 * RATE]
    assert verdict(slurred(part), model).score < verdict(part, model).score - 10


def at_pace(samples, pace):
    sound = parselmouth.Sound(samples.astype(float), RATE)
    return call(sound, "Lengthen (overlap-add)", 60, 500, 1 / pace).values[0]


@pytest.mark.parametrize("pace", [0.65, 1.4])
def test_another_pace_leaves_the_default_score(speech, pace):
    usual, paced = verdict(speech, "clarity"), verdict(at_pace(speech, pace), "clarity")
    assert paced.speech_s == pytest.approx(usual.speech_s / pace, rel=0.15)
    assert paced.score == pytest.approx(usual.score, abs=4)


def test_speech_played_backwards_is_not_typical(speech):
    assert verdict(speech[::-1], "clarity").severity in ("moderate", "severe", None)


def test_a_syllable_drill_gets_no_score(speech):
    start = np.argmax(np.abs(speech) > 0.05)
    syllable = speech[start : start + 2400] * np.hanning(2400) ** 0.5
    rng = np.random.default_rng(0)
    said = [np.pad(syllable * rng.uniform(0.7, 1), (0, rng.integers(600, 1400))) for _ in range(24)]
    assert verdict(np.concatenate(said), "clarity").reason == "no_speech"


@every_model
def test_one_word_is_enough(speech, model):
    start = np.argmax(np.abs(speech) > 0.05)
    (scored,) = [r for r in results([speech[start : start + 8000]], [model]) if r.reason is None]
    assert scored.offset_s == 0.5


def chords():
    seconds = np.arange(RATE // 2) / RATE
    notes = [
        sum(signal.sawtooth(2 * np.pi * root * ratio * seconds) for ratio in (1, 1.26, 1.5))
        for root in (131, 175, 196, 131) * 3
    ]
    return 0.1 * (np.array(notes) * np.exp(-4 * seconds)).ravel()


@every_model
@pytest.mark.parametrize(
    "samples",
    [
        np.zeros(5 * RATE),
        hiss(5 * RATE, 0.1),
        np.sin(np.arange(5 * RATE) / 9),
        chords(),
        np.ones(9),
    ],
    ids=["silence", "hiss", "tone", "music", "blip"],
)
def test_what_is_not_speech_gets_no_score(samples, model):
    found = verdict(samples, model)
    assert (found.score, found.reason) == (None, "no_speech")


@every_model
def test_spoiled_speech_gets_a_reason(speech, model):
    part = speech[: 8 * RATE]
    assert verdict(np.clip(part * 60, -1, 1), model).reason == "clipped"
    assert verdict(part + hiss(len(part), 2.5 * part.std()), model).reason == "too_noisy"


def test_by_default_only_scored_windows_are_returned(speech):
    found = Scorer(sample_rate=RATE).push(np.r_[np.zeros(3 * RATE), speech[: 4 * RATE]])
    assert found
    assert all(result.offset_s > 3 and 0 <= result.score <= 100 for result in found)


@every_model
def test_no_window_reaches_across_a_gap(speech, model):
    before, after = speech[: 3 * RATE], speech[5 * RATE : 9 * RATE]
    scorer = Scorer(models=model, include_declined=True)
    scorer.push(before)
    scorer.flush(gap_s=2)
    resumed, fresh = scorer.push(after) + scorer.flush(), results([after], [model])
    assert [r.score for r in resumed] == [r.score for r in fresh]
    assert [r.offset_s for r in resumed] == pytest.approx([r.offset_s + 5 for r in fresh])


def test_a_block_with_other_channels_is_refused_and_changes_nothing():
    scorer = Scorer()
    scorer.push(np.ones(8))
    with pytest.raises(AudioError, match="2 channels after 1"):
        scorer.push(np.ones((4, 2)))
    assert scorer.offset_s == 8 / RATE


@pytest.mark.parametrize("models", [[], ["cnn", "cnn"]])
def test_models_must_be_given_and_distinct(models):
    with pytest.raises(BundleError, match="different names"):
        Scorer(models=models)


def test_a_networks_no_speech_is_obeyed_whatever_the_bundles_gates(speech, monkeypatch):
    bundle = Bundle.find("clarity")
    run = Runner.run
    monkeypatch.setattr(Runner, "run", lambda *a: run(*a) | {"no_speech": [1], "weight": [3]})
    bundle = Bundle(bundle.folder, replace(bundle.spec, gates=()))
    path = SpeechScorer([bundle], CPU, measures=True)
    path.reset(RATE, 0)
    found = Tally(bundle.spec.scale, path.push(speech[: 5 * RATE, None]) + path.flush()).verdict()
    assert (found.score, found.reason) == (None, "no_speech")
    assert found.unscored_s["no_speech"] > 2
