"""The shipped model on the demo's synthetic voice, which it never heard in training."""

from itertools import pairwise

import numpy as np
import pytest
import soxr
from ai_edge_litert.tools import flatbuffer_utils
from hypothesis import given, settings
from hypothesis import strategies as st
from support.records import sentence_score

from voxgauge.errors import BundleError, SettingsError
from voxgauge.hearing import GRADES, Ear
from voxgauge.hearing.level import full_scale_for
from voxgauge.models.bundle import Bundle
from voxgauge.scoring.verdict import Tally

RATE = 16_000
FAINT_VOICE = pytest.mark.xfail(reason="the model misses about half of the voices 15 dB down")


@pytest.fixture(scope="module")
def bundle():
    return Bundle.find("hearing")


@pytest.fixture(scope="module")
def ear(bundle):
    return Ear(bundle)


@pytest.fixture(scope="module")
def sentence(speech):
    return speech[: 5 * RATE]


def noisy(samples, snr_db):
    noise = np.convolve(
        np.random.default_rng(0).normal(size=len(samples)), 0.85 ** np.arange(50), "same"
    )
    mixed = samples / samples.std() + noise / noise.std() * 10 ** (-snr_db / 20)
    return (0.05 * mixed / mixed.std()).astype(np.float32)


def results(ear, samples, grade="none", full_scale_db_spl=None):
    ear.reset()
    ear.audiogram, ear.full_scale_db_spl = GRADES[grade], full_scale_db_spl
    return ear.push(samples) + ear.flush()


def score(*arguments):
    return sentence_score(results(*arguments))


def test_the_score_rises_with_the_snr_and_buried_speech_has_one(ear, sentence):
    scores = [score(ear, noisy(sentence, snr_db)) for snr_db in (-20, -8, -4, 0, 5, 25)]
    assert all(lower < higher for lower, higher in pairwise(scores))
    assert scores[0] < 10
    assert scores[-1] > 90


def other_voices(speech, count, length):
    """The demo's later sentences, each at another pitch and pace."""
    rng, mixed = np.random.default_rng(0), np.zeros(length, np.float32)
    for speed in np.linspace(0.78, 1.25, count):
        voice = soxr.resample(speech[5 * RATE :], speed * RATE, RATE)
        mixed += np.resize(np.roll(voice, rng.integers(len(voice))), length)
    return mixed / mixed.std()


@pytest.mark.parametrize("snr_db", [pytest.param(-15, marks=FAINT_VOICE), -5, 0, 5])
def test_two_talkers_are_declined_unless_the_louder_is_asked_for(bundle, speech, sentence, snr_db):
    rival = other_voices(speech, 1, len(sentence)) * 10 ** (-snr_db / 20)
    samples = 0.01 * (sentence / sentence.std() + rival)
    declined, louder = (
        Tally(bundle.spec.scale, results(Ear(bundle, target=target), samples)).verdict()
        for target in (None, "louder")
    )
    assert (declined.score, declined.reason) == (None, "two_voices")
    assert declined.unscored_s["two_voices"] > 2
    assert louder.score > 0


@pytest.mark.parametrize("snr_db", [-5, 5, 15])
def test_one_talker_in_babble_is_scored(ear, speech, sentence, snr_db):
    babble = other_voices(speech, 8, len(sentence)) * 10 ** (-snr_db / 20)
    assert score(ear, 0.01 * (sentence / sentence.std() + babble)) is not None


def test_clipped_speech_is_scored_and_lower(ear, sentence):
    samples = noisy(sentence, 2)
    assert 0 < score(ear, np.sign(samples)) < score(ear, samples)


def test_at_one_level_a_greater_loss_scores_lower(ear, sentence):
    samples = noisy(sentence, 5)
    scores = [score(ear, samples, grade, full_scale_for(samples, 55)) for grade in GRADES]
    assert all(higher > lower for higher, lower in pairwise(scores))


def test_gain_changes_nothing_without_a_calibration(ear, sentence):
    samples = noisy(sentence, 0)
    assert score(ear, samples / 30, "moderate") == pytest.approx(
        score(ear, samples, "moderate"), abs=1
    )


def test_with_a_calibration_speech_under_the_threshold_scores_low(ear, sentence):
    samples = noisy(sentence, 25)
    faint, loud = (
        results(ear, samples, "moderately_severe", full_scale_for(samples, level))
        for level in (30, 85)
    )
    assert sentence_score(faint) < 15 < 70 < sentence_score(loud)
    assert loud[-1].level_db_spl == pytest.approx(85, abs=3)


@pytest.mark.parametrize("level", [0, 3e-4])
def test_a_rig_at_rest_has_no_score(ear, level):
    found = results(ear, np.random.default_rng(0).normal(0, level, 5 * RATE).astype(np.float32))
    assert {result.reason for result in found} == {"no_speech"}


def test_buried_speech_has_a_score_on_a_calibrated_rig_with_much_headroom(ear, sentence):
    assert score(ear, noisy(sentence, -30) / 100, "none", 135) < 10


def test_a_single_word_is_scored(ear, sentence):
    loudest = int(np.abs(sentence).argmax())
    assert score(ear, sentence[max(0, loudest - 4000) : loudest + 4000]) > 50


def test_silence_around_a_sentence_hardly_changes_its_score(ear, sentence):
    samples = noisy(sentence, 0)
    assert score(ear, np.pad(samples, 4 * RATE)) == pytest.approx(score(ear, samples), abs=10)


def test_noise_before_and_after_a_sentence_hardly_changes_its_score(ear, sentence):
    trial = noisy(np.pad(sentence, 6 * RATE), 3)
    assert score(ear, trial) == pytest.approx(score(ear, trial[6 * RATE : -6 * RATE]), abs=5)


def test_speech_is_counted_once(ear, speech):
    once, twice = (
        sum(result.speech_s for result in results(ear, np.tile(speech[: 8 * RATE], count)))
        for count in (1, 2)
    )
    assert 5 < once <= 8
    assert twice == pytest.approx(2 * once, abs=0.5)


@settings(max_examples=10)
@given(st.lists(st.integers(0, 5 * RATE), max_size=12))
def test_the_sizes_of_the_blocks_change_nothing(ear, sentence, cuts):
    whole = results(ear, sentence)
    ear.reset()
    cut = [each for block in np.split(sentence, sorted(cuts)) for each in ear.push(block)]
    assert cut + ear.flush() == whole


def test_nothing_reaches_back_across_a_flush(ear, sentence):
    alone = score(ear, noisy(sentence, -5))
    results(ear, sentence)
    after = ear.push(noisy(sentence, -5)) + ear.flush()
    assert sentence_score(after) == alone
    assert after[-1].offset_s == 10


def test_a_speech_model_and_an_impossible_calibration_are_refused(bundle):
    with pytest.raises(BundleError, match="not a hearing model"):
        Ear(Bundle.find("cnn"))
    with pytest.raises(SettingsError, match="from 40 to 180"):
        Ear(bundle, full_scale_db_spl=-20)


def test_the_network_is_small_and_has_no_loops_or_custom_operators(bundle):
    path = bundle.folder / bundle.spec.network.file
    model = flatbuffer_utils.read_model(str(path))
    assert path.stat().st_size < 10_000_000
    assert len(model.subgraphs) == 1
    assert not any(code.customCode for code in model.operatorCodes)
