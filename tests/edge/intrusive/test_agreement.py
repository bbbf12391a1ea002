from importlib.util import find_spec

import numpy as np
import pytest
from support.programs import missing

from voxgauge import CleanSentence, ReferenceTrial
from voxgauge.hearing import GRADES

RATE = 16_000


@pytest.fixture
def pyclarity():
    if not find_spec("clarity"):
        missing("pyclarity")
    from support import pyclarity

    np.random.seed(0)  # It dithers with the global generator.
    return pyclarity


@pytest.fixture
def clean(speech):
    excerpt = speech[16_000:40_000] * np.hanning(24_000).clip(max=0.05).astype(np.float32)
    return np.pad(excerpt / excerpt.std(), 800)


def rated(clean, heard, **options):
    trial = ReferenceTrial(CleanSentence(clean, RATE), RATE, **options)
    trial.push(heard)
    return trial.finish()


@pytest.mark.parametrize(
    ("grade", "full_scale", "noise", "delay"),
    [("none", 65, 0.3, 0), ("moderately_severe", 75, 0.2, 90)],
)
def test_haspi_and_hasqi_are_those_of_pyclarity(pyclarity, clean, grade, full_scale, noise, delay):
    heard = np.roll(clean, delay) + np.random.default_rng(0).normal(0, noise, len(clean))
    heard = heard.clip(-3, 3)
    rating = rated(clean, heard, hearing_loss=grade, full_scale_db_spl=full_scale)
    haspi, _ = pyclarity.pyclarity_haspi(clean, heard, GRADES[grade], full_scale)
    hasqi = pyclarity.pyclarity_hasqi(clean, heard, GRADES[grade], full_scale)
    assert 0.1 < haspi < 0.97 and 0.1 < hasqi < 0.9, "a score at either end would hide a difference"
    assert (rating.score / 100, rating.hasqi) == pytest.approx((haspi, hasqi), abs=0.02)


def test_mbstoi_is_that_of_pyclarity_and_shows_binaural_benefit(pyclarity, clean):
    noise = np.random.default_rng(0).normal(0, 3, len(clean))
    scores = []
    for delay in (0, 10):
        heard = np.array([clean + noise, clean + np.roll(noise, delay)])
        scores.append(rated(clean, heard.T).mbstoi)
        theirs = pyclarity.pyclarity_mbstoi(np.array([clean, clean]), heard)
        assert scores[-1] == pytest.approx(theirs, abs=0.005)
    assert scores[1] > scores[0] + 0.1
