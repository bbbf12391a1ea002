"""CPC3 and the labelled scenes, as the three-branch network hears them."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from voxgauge_train.data.corpora.cpc3 import Signal, read_ears
from voxgauge_train.hearing.examples import read_examples
from voxgauge_train.hearing.three_branch.run import Heard


def from_cpc3(signals: Iterable[Signal]) -> Iterator[Heard]:
    for signal in signals:
        audiograms = [signal.loss.left, signal.loss.right]
        yield Heard(str(signal.path), read_ears(signal.path), audiograms, signal.correctness)


def from_scenes(folder: Path, most: int | None) -> Iterator[Heard]:
    """For each scene's first listener, who hears it at a comfortable level."""
    for example in islice(read_examples(folder), most):
        ears, score = example.samples.astype(np.float32)[None], 100 * float(example.scores[0])
        yield Heard(str(folder), ears, [tuple(example.audiograms[0].tolist())], score)
