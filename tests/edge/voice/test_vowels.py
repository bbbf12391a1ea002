import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.voices import AH, EE, OO, RATE, SPEECH_MODELS, hear, in_a_room, measure, vowel

from voxgauge import Scorer
from voxgauge.scoring.verdict import Tally
from voxgauge.voice.totals import MeasureTally


@pytest.fixture(scope="module")
def scorer():
    return Scorer(include_declined=True)


@settings(max_examples=15)
@given(st.floats(1.3, 5), st.floats(85, 260), st.sampled_from([AH, EE, OO]), st.floats(0.5, 3))
def test_a_held_vowel_is_measured(scorer, seconds, hz, formants, margin_s):
    found = measure(scorer, in_a_room(vowel(seconds, hz, formants), margin_s=margin_s))
    assert found.longest_vowel_s == pytest.approx(seconds, abs=0.15)
    assert found.pitch_hz == pytest.approx(hz, rel=0.02)
    assert found.pitch_range_semitones < 1
    assert found.level_dbfs == pytest.approx(-20, abs=0.7)
    assert (found.syllables_per_s, found.pause_share) == (None, None)


@pytest.mark.parametrize("model", SPEECH_MODELS)
@pytest.mark.parametrize("margin_s", [0, 0.3, 1])
def test_a_held_vowel_gets_no_score(model, margin_s):
    scorer = Scorer(models=model, include_declined=True)
    results = hear(scorer, in_a_room(vowel(3), margin_s=margin_s))
    verdict = Tally(scorer.specs[model].scale, results).verdict()
    assert (verdict.score, verdict.severity, verdict.reason) == (None, None, "no_speech")
    assert verdict.unscored_s["no_speech"] == pytest.approx(3, abs=0.15)


def test_a_vowels_snr_needs_quiet_before_it(scorer):
    # Under half of white noise lies in the band that is measured.
    assert measure(scorer, in_a_room(vowel(2), noise_dbfs=-45)).snr_db == pytest.approx(28, abs=2)
    assert measure(scorer, vowel(2)).snr_db is None


def test_speech_after_a_vowel_is_scored_and_does_not_lengthen_it(scorer, speech):
    start = np.argmax(np.abs(speech) > 0.05)
    results = hear(scorer, in_a_room(np.r_[vowel(2), speech[start : start + 6 * RATE]]))
    assert MeasureTally(results).measures().longest_vowel_s == pytest.approx(2, abs=0.4)
    assert sum(result.speech_s for result in results if result.score is not None) > 2


def test_the_length_grows_live_and_the_longest_is_kept(scorer):
    results = hear(scorer, np.r_[in_a_room(vowel(4)), in_a_room(vowel(2))])
    so_far = [result.voicing.vowel_s for result in results if result.voicing]
    assert so_far[0] < so_far[1] < so_far[2]
    assert so_far[-1] == pytest.approx(2, abs=0.15)
    assert MeasureTally(results).measures().longest_vowel_s == pytest.approx(4, abs=0.15)


NOT_VOWELS = {
    "tone": np.sin(2 * np.pi * 220 * np.arange(3 * RATE) / RATE) / 10,
    "low tone in noise": in_a_room(np.sin(np.arange(3 * RATE) / 25) / 10, noise_dbfs=-33),
    "mains": vowel(3, 100, (), tremor=0),
    "engine": vowel(3, 110, ()),
    "organ": vowel(3, 150, AH, tremor=0),
    "trumpet": vowel(3, 466, (1200, 2000)),
    "humming": vowel(3, 120, (200, 260)),
    "slow speech": np.concatenate([vowel(0.8, 120, each) for each in (AH, EE, AH, OO)]),
}


@pytest.mark.parametrize("name", NOT_VOWELS)
def test_other_steady_sounds_are_not_held_vowels(scorer, name):
    assert measure(scorer, in_a_room(NOT_VOWELS[name])).longest_vowel_s is None
