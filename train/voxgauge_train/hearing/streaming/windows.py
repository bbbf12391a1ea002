"""Cuts labelled examples into the windows that an `Ear` would rate."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
import torch
from numpy.random import Generator

from voxgauge.features.stages import POWER_FLOOR
from voxgauge.hearing.level import NETWORK_FULL_SCALE_DB_SPL
from voxgauge_train.hearing.examples import Example
from voxgauge_train.hearing.streaming.network import HOP_FRAMES, WINDOW_FRAMES
from voxgauge_train.hearing.streaming.table import Table, on_device
from voxgauge_train.whisper import BANDS_HEARD, FRONT_END

SILENCE = float(np.log(POWER_FLOOR))
_BANDS = np.arange(FRONT_END.bands)
_SMOOTH_CURVES = np.cos(np.outer(np.arange(1, 5), _BANDS) * np.pi / FRONT_END.bands)


@dataclass(frozen=True, kw_only=True)
class Windows:
    """A batch. What is not known is NaN. The fields are those of `Example` unless described."""

    frames: torch.Tensor
    clean: torch.Tensor
    rival: torch.Tensor  # Like `clean`, for a competing talker.
    spoken: torch.Tensor
    two_voices: torch.Tensor
    audiograms: torch.Tensor
    gains_db: torch.Tensor  # By which each listener hears `frames` louder than their scale says.
    scores: torch.Tensor
    correlations: torch.Tensor
    weights: torch.Tensor  # How far the scores hold for each window.

    def joined(self, other: "Windows") -> "Windows":
        names = [field.name for field in fields(self)]
        return Windows(**{n: torch.cat([getattr(self, n), getattr(other, n)]) for n in names})


class Labelled:
    def __init__(self) -> None:
        self._over_time = {name: Table() for name in ("frames", "clean", "spoken")}
        whole = ("two_voices", "audiograms", "full_scales_db_spl", "scores", "correlations")
        self._whole = {name: Table() for name in whole}
        # For each example: its first row, its frames, the first and last spoken, and how many are.
        self._extents = np.zeros((0, 5), int)

    def __len__(self) -> int:
        return len(self._extents)

    def add(self, examples: Sequence[Example]) -> None:
        row, extents = len(self._over_time["frames"]), []
        for example in examples:
            count, spoken = len(example.frames), np.flatnonzero(example.spoken)
            ends = spoken[[0, -1]] if len(spoken) else (0, count)
            extents.append([row, count, *ends, len(spoken)])
            row += count
        self._extents = np.concatenate([self._extents, extents])
        for name, table in self._over_time.items():
            table.extend([np.asarray(getattr(each, name), np.float16) for each in examples])
        for name, table in self._whole.items():
            table.extend([np.asarray(getattr(each, name), np.float32)[None] for each in examples])

    def windows(self, chosen: np.ndarray, rng: Generator, *, anywhere_share: float) -> Windows:
        row, count, first, last, spoken_count = self._extents[chosen].T
        places = _starts(count, first, last, anywhere_share, rng)[:, None] + range(WINDOW_FRAMES)
        inside = on_device((places >= 0) & (places < count[:, None]))
        rows = on_device(row[:, None] + places.clip(0, count[:, None] - 1))
        frames, clean = (
            self._over_time[name][rows].where(inside[..., None], SILENCE)
            for name in ("frames", "clean")
        )
        spoken = self._over_time["spoken"][rows] * inside
        indices = on_device(chosen)
        whole = {name: table[indices] for name, table in self._whole.items()}
        # A sentence's labels hold for a window as far as the window holds the sentence.
        held = spoken.sum(1) / on_device(spoken_count.clip(1, 0.6 * WINDOW_FRAMES))
        two_voices = whole["two_voices"][:, 0]
        return Windows(
            frames=frames,
            clean=clean,
            rival=torch.full_like(clean, torch.nan),
            spoken=spoken,
            two_voices=two_voices.where((two_voices == 0) | (held > 0.6), torch.nan),
            audiograms=whole["audiograms"],
            gains_db=whole["full_scales_db_spl"] - NETWORK_FULL_SCALE_DB_SPL,
            scores=whole["scores"] * (held > 0)[:, None],
            correlations=whole["correlations"].where((held > 0)[:, None, None], torch.nan),
            weights=(held.clamp(max=1) ** 2).where(held > 0, 0.5),
        )


def varied(frames: torch.Tensor, rng: Generator) -> torch.Tensor:
    """Changes too small to move HASPI: a little colour, a warped voice, a resampler's dull top."""
    size = len(frames), 1
    curves = rng.normal(0, 0.15, (len(frames), len(_SMOOTH_CURVES))) @ _SMOOTH_CURVES
    top = (np.maximum(_BANDS - BANDS_HEARD + 6, 0) / 5) ** 2
    curves -= rng.uniform(-1, 1, size).clip(min=0) * top
    shifts = np.rint(rng.uniform(-2.5, 2.5, size) * np.minimum(_BANDS / 26, 1)).astype(int)
    bands = on_device((_BANDS + shifts).clip(0, _BANDS[-1]))[:, None].expand_as(frames)
    return frames.gather(2, bands) + on_device(curves)[:, None]


def _starts(
    count: np.ndarray, first: np.ndarray, last: np.ndarray, anywhere_share: float, rng: Generator
) -> np.ndarray:
    def between(one: np.ndarray, other: np.ndarray) -> np.ndarray:
        return np.asarray(one + rng.random(len(count)) * (other - one))

    latest = count - WINDOW_FRAMES
    anywhere = between(latest.clip(max=0) - 100, latest.clip(min=0) + 100)
    # With silence around the signal, a window can hold up to a hop of it at either end.
    padded = between(first - HOP_FRAMES, last + HOP_FRAMES - WINDOW_FRAMES)
    # A file shorter than the window is rated at its end, unless more silence follows.
    short = between(latest, np.where(rng.random(len(count)) < 0.4, 0, latest + 7))
    within = between(first - 60, np.maximum(first, last - 220)).clip(0, latest.clip(min=0))
    kinds = [rng.random(len(count)) < share for share in (anywhere_share, 0.25)]
    starts = np.select([*kinds, latest < 0], [anywhere, padded, short], within)
    return np.asarray(starts.astype(int) + rng.integers(-1, 3, len(count)))
