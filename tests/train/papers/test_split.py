from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxgauge_train.data.corpora import Clip
from voxgauge_train.errors import CorpusError
from voxgauge_train.papers.fitting.split import split_clips
from voxgauge_train.papers.recipe import SplitPlan

class_sizes = st.lists(st.integers(2, 6), min_size=2, max_size=4)
seeds = st.integers(0, 1000)


def corpus(speakers_per_class):
    return [
        Clip(Path(f"{label}-{n}-{take}-{mic}"), f"{label}-{n}", str(label), take=str(take))
        for label, count in enumerate(speakers_per_class)
        for n in range(count)
        for take in range(5)
        for mic in ("head", "array")
    ]


def speakers(clips):
    return {clip.speaker for clip in clips}


@given(class_sizes, seeds)
def test_test_speakers_are_unheard_and_cover_every_class(sizes, seed):
    split = split_clips(corpus(sizes), SplitPlan(), seed)
    assert not speakers(split.test) & speakers(split.training + split.validation)
    for part in (split.training, split.validation, split.test):
        assert len({clip.label for clip in part}) == len(sizes)


@given(class_sizes, seeds, st.sampled_from(["speaker", "clip"]))
def test_every_clip_is_in_one_part_with_the_rest_of_its_take(sizes, seed, by):
    clips = corpus(sizes)
    parts = vars(split_clips(clips, SplitPlan(by=by), seed)).values()
    assert sorted(clip.path for part in parts for clip in part) == sorted(c.path for c in clips)
    takes = [{(clip.speaker, clip.take) for clip in part} for part in parts]
    assert sum(map(len, takes)) == len(clips) // 2


def test_validation_has_its_own_speakers_when_there_are_enough():
    split = split_clips(corpus([5, 5]), SplitPlan(), 0)
    assert not speakers(split.validation) & speakers(split.training)


def test_the_seed_decides_the_split():
    first, again, other = (split_clips(corpus([9, 9]), SplitPlan(), seed) for seed in (1, 1, 2))
    assert first == again != other


def test_named_speakers_are_the_test_part():
    split = split_clips(corpus([3, 3]), SplitPlan(test_speakers=("0-1",)), 0)
    assert speakers(split.test) == {"0-1"}


@pytest.mark.parametrize(
    ("named", "cause"), [(("nobody",), "no speaker 'nobody'"), (("0-0", "0-1"), "no '0' speech")]
)
def test_impossible_test_speakers_are_refused(named, cause):
    with pytest.raises(CorpusError, match=cause):
        split_clips(corpus([2, 2]), SplitPlan(test_speakers=named), 0)


def test_letter_case_does_not_make_another_speaker():
    clips = [Clip(Path(str(n)), name, "a") for n, name in enumerate(["F01", "f01", "M01"])]
    split = split_clips(clips, SplitPlan(test_speakers=("F01",)), 0)
    assert speakers(split.test) == {"F01", "f01"}
