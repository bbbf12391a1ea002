"""Between examples, which are clips, and the rows that selection and the GAN work on."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from voxgauge.features import Floats
from voxgauge_train.papers.dbgnet.gan import synthesise
from voxgauge_train.papers.fitting.batches import Example
from voxgauge_train.papers.fitting.feature_cache import Recording


def rows_of(examples: Sequence[Example]) -> tuple[Floats, NDArray[np.intp]]:
    """Every described second of every copy, and its class."""
    blocks = [np.concatenate([copy.frames() for copy in each.copies]) for each in examples]
    classes = [example.target.argmax() for example in examples]
    return np.concatenate(blocks), np.repeat(classes, [len(block) for block in blocks])


def balancing_examples(training: Sequence[Example], *, steps: int, seed: int) -> list[Example]:
    """Synthetic examples that bring every class which occurs up to the size of the largest."""
    counts = np.bincount([example.target.argmax() for example in training])
    wanted = np.repeat(np.arange(len(counts)), (counts.max() - counts) * (counts > 0))
    if not len(wanted):
        return []
    made = synthesise(*rows_of(training), wanted, steps=steps, seed=seed).astype(np.float16)
    targets = np.eye(len(training[0].target), dtype=np.float32)[wanted]
    return [
        Example([Recording(row[None], np.zeros(1, np.int32), None)], target)
        for row, target in zip(made, targets, strict=True)
    ]
