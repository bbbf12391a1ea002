import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st
from support.voices import RATE, SPEECH_MODELS, do_task, hear, in_a_room, vowel

from voxgauge import Scorer
from voxgauge.features.offset import OffsetRemover


@given(st.floats(-0.5, 0.5), st.lists(st.integers(0, RATE), max_size=10))
def test_neither_the_offset_nor_the_blocks_matter(offset, cuts):
    samples = np.random.default_rng(0).normal(0, 0.1, RATE).astype(np.float32)
    remover = OffsetRemover(RATE)
    blocks = np.split(samples + np.float32(offset), sorted(cuts))
    cleaned = np.concatenate([remover.remove(block) for block in blocks])
    assert np.abs(cleaned - OffsetRemover(RATE).remove(samples)).max() < 1e-6


@pytest.mark.parametrize("model", SPEECH_MODELS)
@pytest.mark.parametrize("rate", [RATE, 48_000])
def test_an_offset_changes_no_result(speech, model, rate):
    quiet = soxr.resample(in_a_room(speech[: 4 * RATE]), RATE, rate) / 10
    plain, shifted = (
        hear(Scorer(rate, models=model, include_declined=True), quiet + offset)
        for offset in (0, -0.05)
    )
    assert any(each.score for each in plain)
    assert [each.reason for each in shifted] == [each.reason for each in plain]
    for name, within in (("level_dbfs", 0.01), ("score", 1)):
        expected = [getattr(each, name) for each in plain]
        assert [getattr(each, name) for each in shifted] == pytest.approx(expected, abs=within)


def test_an_offset_changes_no_exercise():
    found = do_task("vowel", in_a_room(vowel(2, level_dbfs=-40), noise_dbfs=-80) + 0.05)
    assert (found.level_dbfs, found.longest_vowel_s) == pytest.approx((-40, 2), abs=0.2)
