import numpy as np
import pytest
from support.frames import frames_of, phones_of

from voxgauge.practice.library import minimal_pairs, prompts_of, sentence_sets
from voxgauge.tasks.reading.assessment import assess
from voxgauge.tasks.reading.counts import CONTRASTS
from voxgauge.tasks.reading.prompt import pronounce


def test_the_sets_are_many_distinct_and_matched_in_length():
    assert len(sentence_sets()) >= 20
    assert {len(each) for each in sentence_sets()} == {10}
    assert len(set(prompts_of("sentences"))) == 10 * len(sentence_sets())
    lengths = [len(phones_of(" ".join(each))) for each in sentence_sets()]
    assert np.ptp(lengths) < 0.05 * np.mean(lengths)


@pytest.mark.parametrize("contrast", CONTRASTS)
def test_a_pair_differs_in_one_sound_and_in_its_contrast(contrast):
    for pair in minimal_pairs()[contrast]:
        first, second = pair.split(", ")
        sounds = assess(pronounce(second), frames_of(phones_of(first))).sounds
        failed = {name for name, count in sounds.items() if count.failed}
        assert (pair, failed & set(CONTRASTS), len(failed)) == (pair, {contrast}, 3)
