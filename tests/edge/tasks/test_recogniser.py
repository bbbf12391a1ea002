from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voxgauge.tasks.recogniser import FRAME_S, PHONES, Recogniser


@pytest.fixture(scope="module")
def recogniser():
    return Recogniser()


def rows_of(recogniser, blocks):
    return np.concatenate([*map(recogniser.push, blocks), recogniser.flush()])


@settings(max_examples=10)
@given(st.integers(0, 50_000), st.lists(st.integers(0, 50_000), max_size=4))
def test_there_is_a_row_for_each_40_ms_whatever_the_blocks(recogniser, speech, length, cuts):
    whole = rows_of(recogniser, [speech[:length]])
    assert len(whole) == pytest.approx(length / 16_000 / FRAME_S, abs=1)
    assert np.exp(whole).sum(axis=1) == pytest.approx(1, abs=1e-4)
    pieces = rows_of(recogniser, np.split(speech[:length], sorted(cuts)))
    assert np.exp(pieces) == pytest.approx(np.exp(whole), abs=0.1)


def test_speech_has_sounds_and_a_quiet_room_has_none(recogniser, speech):
    hiss = np.random.default_rng(0).normal(0, 1e-3, 80_000).astype(np.float32)
    spoken, quiet = (
        [PHONES[best - 1] for best, _ in groupby(rows_of(recogniser, [each]).argmax(1)) if best]
        for each in (speech[:160_000], hiss)
    )
    assert len(spoken) > 50
    assert len(set(spoken)) > 20
    assert len(quiet) <= 1
