import numpy as np
import pytest

from voxgauge.hearing import GRADES
from voxgauge.hearing.level import full_scale_for

pytestmark = pytest.mark.usefixtures("hearing_extra")


@pytest.mark.parametrize(
    ("grade", "level_db_spl", "noise", "delay"),
    [("none", 65, 1.5, 0), ("moderately_severe", 75, 0.3, 90)],
)
def test_the_labeller_agrees_with_pyclarity(speech, grade, level_db_spl, noise, delay):
    from support.haspi import pyclarity_haspi

    from voxgauge_train.hearing.haspi import Reference

    # Like a real sentence, it starts softly.
    excerpt = speech[16_000:40_000] * np.linspace(0, 15, 24_000, dtype=np.float32).clip(max=1) ** 2
    clean = np.pad(excerpt / excerpt.std(), 800)
    noise = np.random.default_rng(0).normal(0, noise, len(clean)).astype(np.float32)
    heard = (np.roll(clean, delay) + noise).clip(-3, 3)
    listener = GRADES[grade], full_scale_for(heard, level_db_spl)
    [label] = Reference(clean, 1.0).labels(heard, [listener])
    score, correlations = pyclarity_haspi(clean, heard, *listener)
    assert 0.05 < score < 0.97, "a score at either end would hide a difference"
    assert label.score == pytest.approx(score, abs=0.02)
    assert label.correlations == pytest.approx(correlations, abs=0.02)
