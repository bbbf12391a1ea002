"""Has a trained three-branch network label CPC3's signals for the edge network."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from voxgauge.features import extract
from voxgauge.hearing import GRADES, comfortable_db_spl
from voxgauge.hearing.level import full_scale_for
from voxgauge_train.data.corpora.cpc3 import Signal, read_ears
from voxgauge_train.hearing.examples import MODULATION_RATES, Example, Shard, describe_reference
from voxgauge_train.hearing.three_branch.data import from_cpc3
from voxgauge_train.hearing.three_branch.run import Run
from voxgauge_train.whisper import FRONT_END

# CPC3's listeners set their own volume, so its scores say nothing about level.
_LEVEL_RANGE_DB = 15.0
_SHARD_EXAMPLES = 200


def taught_shards(run: Run, signals: Sequence[Signal], seed: int) -> Iterator[Shard]:
    """They have no ingredients, since a remixed scene could only be scored as HASPI would."""
    examples = _examples(run, signals, seed)
    while shard := list(islice(examples, _SHARD_EXAMPLES)):
        yield shard, []


def _examples(run: Run, signals: Sequence[Signal], seed: int) -> Iterator[Example]:
    """Each ear, scored for its real listener and for one of another grade.

    The references only tell when the target speaks, which the edge network must also learn.
    """
    rng, grades = np.random.default_rng(seed), list(GRADES.values())
    real = run.encode(from_cpc3(signals))
    other = [replace(item, audiograms=[grades[rng.integers(len(grades))]] * 2) for item in real]
    scores = np.stack([run.predict(real), run.predict(other)], axis=-1) / 100
    for index, signal in enumerate(signals):
        ears, references = read_ears(signal.path), read_ears(signal.reference)
        for side, (samples, reference) in enumerate(zip(ears, references, strict=True)):
            reference = np.pad(reference, (0, len(samples)))[: len(samples)]
            audiograms = [real[index].audiograms[side], other[index].audiograms[side]]
            levels = [comfortable_db_spl(audiogram) for audiogram in audiograms]
            levels[1] += rng.uniform(-_LEVEL_RANGE_DB, _LEVEL_RANGE_DB)
            yield Example(
                samples=samples,
                frames=extract(samples, FRONT_END),
                **describe_reference(reference),
                two_voices=np.full(1, np.nan, np.float32),
                audiograms=np.array(audiograms, np.float32),
                full_scales_db_spl=np.array([full_scale_for(samples, each) for each in levels]),
                scores=scores[index, side],
                correlations=np.full((2, MODULATION_RATES), np.nan, np.float32),
            )
