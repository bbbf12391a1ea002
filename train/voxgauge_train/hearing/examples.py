"""Signals with their scores for some listeners, and the files that keep them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from voxgauge.features import Floats, FrontEnd, extract
from voxgauge_train.data.activity import FRAME_SAMPLES
from voxgauge_train.errors import RunError

_REFERENCE_FRONT_END = FrontEnd(
    frame_samples=512,
    hop_samples=FRAME_SAMPLES,
    fft_samples=512,
    preemphasis=0.0,
    filters="slaney",
    bands=64,
    low_hz=60.0,
    high_hz=7000.0,
    range_db=None,
)
CLEAN_BANDS = 16
MODULATION_RATES = 10
# Beside the folders of the parts: the speakers, rooms and noises of each.
SOURCES_FILE = "sources.json"

_FORMAT = 1
_OVER_TIME = ("samples", "spoken", "clean")


@dataclass(frozen=True, kw_only=True)
class Example:
    """One ear's signal. What is not known about it is NaN."""

    samples: Floats
    spoken: Floats  # For each FRAME_SAMPLES, 1 while the target is speaking.
    clean: Floats  # The reference's `coarse_frames`.
    # These have a row for each listener.
    audiograms: Floats
    full_scales_db_spl: Floats
    scores: Floats  # From 0 to 1.
    correlations: Floats  # HASPI's, at each of its MODULATION_RATES.


def coarse_frames(samples: Floats) -> Floats:
    frames = extract(samples, _REFERENCE_FRONT_END)
    return np.asarray(np.log(np.exp(frames).reshape(len(frames), CLEAN_BANDS, -1).mean(axis=2)))


def write_shard(path: Path, examples: Sequence[Example]) -> None:
    """The file appears whole or not at all, so that an interrupted run can go on."""
    arrays = {"format": np.array(_FORMAT)}
    for field in fields(Example):
        parts = [getattr(example, field.name) for example in examples]
        arrays[field.name] = np.concatenate(
            parts, dtype=np.float16 if field.name in _OVER_TIME else np.float32
        )
        arrays[f"{field.name}_ends"] = np.cumsum([len(part) for part in parts])
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)
    partial.replace(path)


def read_examples(folder: Path) -> Iterator[Example]:
    """Arrays over time stay in half precision."""
    paths = sorted(folder.glob("*.npz"))
    if not paths:
        raise RunError(f"{folder}: has no labelled scenes; make them with hearing-scenes")
    for path in paths:
        with np.load(path) as shard:
            if shard.get("format") != _FORMAT:
                raise RunError(f"{path}: is not in format {_FORMAT}; make the scenes again")
            columns = {
                name: np.split(shard[name], shard[f"{name}_ends"][:-1])
                for name in (field.name for field in fields(Example))
            }
        for row in zip(*columns.values(), strict=True):
            yield Example(**dict(zip(columns, row, strict=True)))
