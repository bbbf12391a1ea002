"""Cuts recordings as the runtime will present them, and gathers the cuts into batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from voxgauge.features import Floats, FrontEnd, extract
from voxgauge_train.papers.fitting.feature_cache import Recording

# The gate's idea of where speech starts and ends differs from ours by up to this much.
_MARGIN_FRAMES = 16
# Batches come in few lengths, since XLA compiles each one.
_LENGTH_STEP = 32
_BATCHES_PER_BUCKET = 30


@dataclass(frozen=True)
class Example:
    copies: Sequence[Recording]  # The same clip, clean or degraded in different ways.
    target: Floats


class _Cut(NamedTuple):
    recording: Recording
    start: int  # Negative where a window reaches back before the recording.
    end: int
    target: Floats


class Batcher:
    """A `window` ends in speech and has silence before the recording's start.

    An `utterance` lies within the speech and is followed by zeros, which the network masks.
    With `descriptors`, a cut is one of the recording's rows.
    """

    def __init__(
        self,
        front_end: FrontEnd,
        context: str,
        context_frames: int,
        crop_frames: tuple[int, int] | None,
    ) -> None:
        self._windowed, self._described = context == "window", context == "descriptors"
        self._crop_frames = crop_frames or ((context_frames,) * 2 if self._windowed else None)
        silence = extract(np.zeros(front_end.hop_samples, np.float32), front_end)[0]
        self._padding = silence if self._windowed else np.zeros_like(silence)

    def batches(
        self, examples: Sequence[Example], size: int, rng: Generator
    ) -> Iterator[tuple[Floats, Floats]]:
        """One cut of each example, as (frames, targets). Cuts of like length share a batch."""
        cuts = [self._cut(examples[index], rng) for index in rng.permutation(len(examples))]
        groups = []
        for first in range(0, len(cuts), size * _BATCHES_PER_BUCKET):
            bucket = cuts[first : first + size * _BATCHES_PER_BUCKET]
            bucket.sort(key=lambda cut: cut.end - cut.start)
            groups += [bucket[start : start + size] for start in range(0, len(bucket), size)]
        for index in rng.permutation(len(groups)):
            yield self._stack(groups[index]), np.stack([cut.target for cut in groups[index]])

    def _cut(self, example: Example, rng: Generator) -> _Cut:
        recording = example.copies[int(rng.integers(len(example.copies)))]
        speech, total = recording.speech, len(recording.stored)
        if self._described:
            row = int(rng.integers(total))
            return _Cut(recording, row, row + 1, example.target)
        length = total
        if self._crop_frames:
            length = round(np.exp(rng.uniform(*np.log(self._crop_frames))))
        before, after = rng.integers(_MARGIN_FRAMES, size=2)
        if self._windowed:
            # The runtime scores nothing before it has heard a little speech.
            earliest = min(_MARGIN_FRAMES, len(speech) - 1)
            end = min(speech[rng.integers(earliest, len(speech))] + 1 + after, total)
            return _Cut(recording, end - length, end, example.target)
        start, end = max(speech[0] - before, 0), min(speech[-1] + 1 + after, total)
        if end - start > length:
            start = rng.choice(np.append(speech[speech <= end - length], start))
        return _Cut(recording, start, min(start + length, end), example.target)

    def _stack(self, cuts: Sequence[_Cut]) -> Floats:
        if self._described:
            return np.stack([cut.recording.frames(cut.start, cut.end) for cut in cuts])
        length = max(cut.end - cut.start for cut in cuts)
        if not self._windowed:
            length += -length % _LENGTH_STEP
        batch = np.tile(self._padding, (len(cuts), length, 1))
        for row, cut in zip(batch, cuts, strict=True):
            if self._windowed:
                frames = cut.recording.frames(max(cut.end - length, 0), cut.end)
                row[length - len(frames) :] = frames
            else:
                row[: cut.end - cut.start] = cut.recording.frames(cut.start, cut.end)
        return batch
