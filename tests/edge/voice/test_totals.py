import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxgauge.results import Result, Voicing
from voxgauge.voice.totals import MeasureTally, VoiceMeasures


def result(**fields):
    return Result(model="m", offset_s=0, **{"speech_s": 1.0} | fields)


@given(st.lists(st.integers(800, 889), min_size=15, max_size=200), st.integers(0, 200))
def test_pitch_is_that_of_all_the_frames_however_they_arrive(pitches, cut):
    parts = [result(voicing=Voicing(pitches=tuple(p))) for p in (pitches[:cut], pitches[cut:])]
    found = MeasureTally(parts).measures()
    low, median, high = np.quantile(pitches, [0.05, 0.5, 0.95], method="inverted_cdf") / 10
    assert found.pitch_hz == pytest.approx(2 ** (median / 12))
    assert found.pitch_range_semitones == pytest.approx(high - low)


def test_creak_an_octave_down_does_not_widen_the_range():
    pitches = (*range(840, 860), *range(840, 860), *[725] * 8)
    found = MeasureTally([result(voicing=Voicing(pitches=pitches))]).measures()
    assert found.pitch_range_semitones < 2


def test_levels_add_as_power_and_timing_as_totals():
    found = MeasureTally(
        [
            result(level_dbfs=-20, voicing=Voicing(syllables=5, articulating_s=1)),
            result(level_dbfs=-80, voicing=Voicing(syllables=3, articulating_s=1, pause_s=0.5)),
        ]
    ).measures()
    assert found.level_dbfs == pytest.approx(-23, abs=0.02)
    assert (found.syllables_per_s, found.pause_share) == (4, 0.2)


def test_too_little_or_someone_elses_speech_gives_nothing():
    blip = result(voicing=Voicing(pitches=(800, 801), syllables=1, articulating_s=0.2))
    other = result(reason="other_speaker", level_dbfs=-20, snr_db=20)
    assert MeasureTally([blip, other]).measures() == VoiceMeasures()
