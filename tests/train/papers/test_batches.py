import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from voxgauge.features import FrontEnd
from voxgauge_train.papers.fitting.batches import Batcher, Example
from voxgauge_train.papers.fitting.feature_cache import Recording

FRONT_END = FrontEnd(bands=4)
lengths = st.lists(st.integers(1, 400), min_size=1, max_size=12)
crops = st.sampled_from([None, (64, 64), (32, 200)])


def cuts(context, speech_lengths, crop):
    """Each frame holds its own number, from 1, and speech has 40 frames on either side."""
    examples = []
    for length in speech_lengths:
        stored = np.arange(1, length + 81, dtype=np.float16)[:, None].repeat(4, axis=1)
        recording = Recording(stored, np.arange(40, 40 + length), None)
        examples.append(Example([recording], np.float32([length])))
    batches = Batcher(FRONT_END, context, 128, crop).batches(examples, 5, np.random.default_rng(0))
    found = [(row[:, 0], int(n)) for x, y in batches for row, (n,) in zip(x, y, strict=True)]
    assert sorted(length for _, length in found) == sorted(speech_lengths)
    return found


@given(lengths, crops)
def test_a_window_ends_in_speech_and_has_silence_before_the_recording(speech_lengths, crop):
    for row, length in cuts("window", speech_lengths, crop):
        assert 40 < row[-1] <= 40 + length + 16
        numbers = np.arange(row[-1] - len(row), row[-1]) + 1
        np.testing.assert_allclose(row, np.where(numbers > 0, numbers, -1), atol=1e-5)


@given(lengths, crops)
def test_an_utterance_lies_in_speech_and_is_followed_by_zeros(speech_lengths, crop):
    for row, length in cuts("utterance", speech_lengths, crop):
        real = np.trim_zeros(row, "b")
        assert 40 - 16 < real[0] <= real[-1] <= 40 + length + 16
        assert (np.diff(real) == 1).all()
        assert len(real) <= crop[1] if crop else len(real) >= length
