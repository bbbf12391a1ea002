"""Recorded reels, joined on the training device and cut into batches of windows."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator

from voxgauge_train.clarity.studio import SPEAKING
from voxgauge_train.optimiser import device

_SORTED_TOGETHER = 2048


class Tape:
    def __init__(self, reels: Iterable[Path], name: str, *, silence: float) -> None:
        """`silence` is what the front end gives before a recording begins."""
        frames, records, phones = [], [], []
        for path in reels:
            with np.load(path) as reel:
                frames.append(torch.from_numpy(reel[f"{name}.frames"]).to(device()))
                records.append(reel[f"{name}.records"])
                phones.append(reel["phones"])
        self.records = np.concatenate(records)
        self._frames = torch.cat([*frames, torch.full_like(frames[0][:1], silence)])
        self._starts = np.cumsum(self.records["frames"]) - self.records["frames"]
        self._phones = np.split(np.concatenate(phones), np.cumsum(self.records["phones"]))

    @cached_property
    def onsets(self) -> np.ndarray:
        """The first frame of speech in each recording."""
        spoken = np.r_[np.flatnonzero((self._frames[:, SPEAKING] > 0).cpu()), len(self._frames)]
        onsets = spoken[np.searchsorted(spoken, self._starts)] - self._starts
        return np.asarray(np.where(onsets < self.records["frames"], onsets, 0))

    def batches(self, odds: np.ndarray, frames: int, rng: Generator) -> Iterator[np.ndarray]:
        """For ever: recordings of like length, drawn by their odds, to fill so many frames."""
        lengths = self.records["frames"]
        while True:
            drawn = rng.choice(len(odds), _SORTED_TOGETHER, p=odds / np.sum(odds))
            drawn = drawn[np.argsort(lengths[drawn])]
            filled = np.cumsum(lengths[drawn] + 150) // frames
            batches = np.split(drawn, np.flatnonzero(np.diff(filled)) + 1)
            yield from (batches[index] for index in rng.permutation(len(batches)))

    def cut(
        self, chosen: np.ndarray, count: int, first: np.ndarray, pace: np.ndarray
    ) -> torch.Tensor:
        """(recordings, count, columns), from frame `first` of each, with silence around it."""
        numbers = np.stack([self._starts[chosen], self.records["frames"][chosen], first, pace])
        start, length, begin, step = torch.from_numpy(numbers.astype(float)).to(device())[..., None]
        places = (begin + step * torch.arange(count, device=device())).floor()
        inside = (places >= 0) & (places < length)
        return self._frames[torch.where(inside, start + places, -1).long()].float()

    def whole(self, chosen: np.ndarray, window: int, rng: Generator | None) -> torch.Tensor:
        """Whole recordings in whole windows. With `rng`, their places and paces vary."""
        size = len(chosen)
        lead = rng.uniform(0, window * 0.7, size) if rng else np.zeros(size)
        pace = np.exp(rng.normal(0, 0.1, size) * (rng.random(size) < 0.5)) if rng else np.ones(size)
        windows = np.ceil(((lead + self.records["frames"][chosen]) / pace).max() / window)
        return self.cut(chosen, int(windows) * window, -lead, pace)

    def phones(self, chosen: np.ndarray) -> list[np.ndarray]:
        return [self._phones[index] for index in chosen]
