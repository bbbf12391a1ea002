import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import astuple
from support.voices import RATE, SPEECH_MODELS, hear, in_a_room, measure, vowel

from voxgauge import Scorer
from voxgauge.gate.detector import WINDOW_STEPS
from voxgauge.voice.meter import VoiceMeter
from voxgauge.voice.totals import MeasureTally, VoiceMeasures
from voxgauge.voice.track import VoiceTrack


@pytest.fixture(scope="module")
def scorer():
    return Scorer(include_declined=True)


def meter_on(samples):
    track = VoiceTrack()
    track.append(samples.astype(np.float32))
    track.update(wanted=True)
    return VoiceMeter(track)


@given(st.integers(2, 13), st.integers(1, WINDOW_STEPS - 1))
def test_each_swell_is_one_syllable_wherever_the_hop_falls(syllables, cut):
    sound = vowel(WINDOW_STEPS * 1024 / RATE)
    meter = meter_on(sound * (0.1 + np.sin(np.linspace(0, syllables * np.pi, len(sound))) ** 2))
    parts = [meter.speech(steps, WINDOW_STEPS) for steps in np.split(np.arange(32), [cut])]
    assert sum(part.syllables for part in parts) == syllables


@pytest.mark.parametrize(
    ("gap", "articulating", "paused"),
    [(0, 10, 0), (3, 13, 0), (4, 10, 4), (31, 10, 31), (32, 10, 0)],
)
def test_a_gap_is_part_of_a_word_a_pause_or_the_end(gap, articulating, paused):
    meter = meter_on(vowel(WINDOW_STEPS * 1024 / RATE))
    parts = [meter.speech(np.arange(5), now) for now in (32, 37 + gap)]
    assert sum(part.articulating_s for part in parts) == pytest.approx(articulating * 0.064)
    assert sum(part.pause_s for part in parts) == pytest.approx(paused * 0.064)


def test_measures_follow_gain_and_speed(scorer, speech):
    usual = measure(scorer, speech)
    assert 3 < usual.syllables_per_s < 6
    assert (usual.level_db_spl, usual.longest_vowel_s) == (None, None)
    quiet = measure(scorer, speech / 10)
    assert quiet.level_dbfs == pytest.approx(usual.level_dbfs - 20, abs=0.1)
    assert astuple(quiet)[2:-1] == pytest.approx(astuple(usual)[2:-1], rel=0.02)
    slow = measure(scorer, soxr.resample(speech, 0.8 * RATE, RATE))
    assert slow.pitch_hz == pytest.approx(0.8 * usual.pitch_hz, rel=0.03)
    assert slow.syllables_per_s == pytest.approx(0.8 * usual.syllables_per_s, rel=0.12)
    assert slow.pitch_range_semitones == pytest.approx(usual.pitch_range_semitones, abs=1)


def test_every_model_measures_much_the_same(speech):
    results = hear(Scorer(models=SPEECH_MODELS, include_declined=True), speech)
    first, *others = (
        MeasureTally(result for result in results if result.model == model).measures()
        for model in SPEECH_MODELS
    )
    for other in others:
        assert other.level_dbfs == pytest.approx(first.level_dbfs, abs=0.5)
        assert other.pitch_hz == pytest.approx(first.pitch_hz, rel=0.02)
        assert other.syllables_per_s == pytest.approx(first.syllables_per_s, rel=0.1)


def test_live_measures_forget_the_past(scorer, speech):
    results = hear(scorer, np.r_[speech[: 8 * RATE], speech[: 8 * RATE], speech[: 9 * RATE] / 10])
    live = [result.voice.level_dbfs for result in results if result.voice]
    assert live[-1] == pytest.approx(live[len(live) // 3] - 20, abs=3)


def test_noise_is_not_measured(scorer):
    assert measure(scorer, in_a_room(np.zeros(3 * RATE), noise_dbfs=-25)) == VoiceMeasures()


def test_measures_can_be_turned_off(scorer, speech):
    on, off = hear(scorer, speech), hear(Scorer(include_declined=True, measures=False), speech)
    assert all(result.voice is None and result.voicing is None for result in off)
    assert np.mean([r.score for r in off if r.score]) == pytest.approx(
        np.mean([r.score for r in on if r.score]), abs=1
    )
