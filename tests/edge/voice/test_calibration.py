import numpy as np
import pytest
from support.voices import RATE, hear, in_a_room, measure, vowel

from voxgauge import AudioError, Scorer, SettingsError
from voxgauge.profile import Profile
from voxgauge.voice.calibration import Calibrator

TONE = np.sin(np.arange(6 * RATE) * 2 * np.pi * 1000 / RATE) * np.sqrt(2) / 10


def fed(samples, **options):
    scorer, calibrator = Scorer(), Calibrator(**options)
    scorer.collect(calibrator)
    hear(scorer, samples)
    return calibrator


@pytest.mark.parametrize(("sound", "steady"), [(in_a_room(vowel(6)), False), (TONE, True)])
def test_a_reading_gives_db_spl_on_that_microphone_only(sound, steady):
    calibrator = fed(sound, steady=steady)
    assert calibrator.progress == 1
    profile = Profile().with_calibration(calibrator.finish(74, microphone="desk"))
    scorer, softer = Scorer(include_declined=True), vowel(2, level_dbfs=-30)
    scorer.set_profile(profile, microphone="desk")
    assert measure(scorer, softer).level_db_spl == pytest.approx(64, abs=0.3)
    scorer.set_profile(profile, microphone="headset")
    assert measure(scorer, softer).level_db_spl is None


@pytest.mark.parametrize(
    ("sound", "steady", "cause"),
    [
        (in_a_room(np.zeros(5 * RATE), noise_dbfs=-40), False, "heard 0.0 s of voice"),
        (np.zeros(5 * RATE), True, "heard 0.0 s of sound"),
        (np.clip(TONE * 20, -1, 1), True, "gain is too high"),
        (TONE * np.linspace(0.01, 1, len(TONE)), True, "not steady"),
    ],
)
def test_an_unfit_sound_is_refused(sound, steady, cause):
    with pytest.raises(AudioError, match=cause):
        fed(sound, steady=steady).finish(70, microphone="desk")


@pytest.mark.parametrize("reading", [-20, 700, float("nan")])
def test_an_impossible_reading_is_refused(reading):
    with pytest.raises(SettingsError, match="outside 30 to 130"):
        fed(TONE, steady=True).finish(reading, microphone="desk")
