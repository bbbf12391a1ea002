"""Signals with their scores for some listeners, and the files that keep them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from voxgauge.features import Floats, extract
from voxgauge_train.data.activity import FRAME_SAMPLES, active_frames
from voxgauge_train.errors import RunError
from voxgauge_train.whisper import FRONT_END

MODULATION_RATES = 10
# Beside the folders of the parts: the speakers, rooms and noises of each.
SOURCES_FILE = "sources.json"

_FORMAT = 2
_HALF_PRECISION = ("samples", "frames", "clean", "spoken", "voices", "noise", "responses")


@dataclass(frozen=True, kw_only=True)
class Example:
    """One ear's signal. What is not known about it is NaN."""

    samples: Floats
    # These have a row for each frame.
    frames: Floats
    clean: Floats  # The frames of the reference, with the bands summed in pairs.
    spoken: Floats  # 1 while the target is speaking.
    # Its one value is 1 if a second talker can be heard, and else 0.
    two_voices: Floats
    # These have a row for each listener.
    audiograms: Floats
    full_scales_db_spl: Floats
    scores: Floats  # From 0 to 1.
    correlations: Floats  # HASPI's, at each of its MODULATION_RATES.


@dataclass(frozen=True, kw_only=True)
class Ingredients:
    """Unmixed sounds of fixed lengths, from which training makes further scenes as it goes."""

    voices: Floats  # A row for each, at unit power while it lasts.
    spoken: Floats  # A row for each voice, with 1 for each FRAME_SAMPLES of speech.
    noise: Floats
    responses: Floats  # A row for each of two places in a room.
    # These have a row for each listener.
    audiograms: Floats
    levels_db_spl: Floats


Shard = tuple[Sequence[Example], Sequence[Ingredients]]


def describe_reference(reference: Floats) -> dict[str, Floats]:
    """The fields `clean` and `spoken` of an `Example`."""
    frames = extract(reference, FRONT_END)
    pairs = np.logaddexp(frames[:, ::2], frames[:, 1::2])
    places = np.arange(len(frames)) * FRONT_END.hop_samples // FRAME_SAMPLES
    spoken = active_frames(reference).take(places, mode="clip")
    return {"clean": pairs, "spoken": spoken.astype(np.float32)}


def write_shard(
    path: Path, examples: Sequence[Example], ingredients: Sequence[Ingredients]
) -> None:
    """The file appears whole or not at all, so that it can be read while others are written."""
    arrays = {"format": np.array(_FORMAT)}
    for kind, records in (Example, examples), (Ingredients, ingredients):
        for name in (field.name for field in fields(kind)):
            parts, key = [getattr(record, name) for record in records], f"{kind.__name__}.{name}"
            precision = np.float16 if name in _HALF_PRECISION else np.float32
            arrays[key] = np.concatenate(parts, dtype=precision)
            arrays[f"{key}.ends"] = np.cumsum([len(part) for part in parts])
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)
    partial.replace(path)


def _paths(folder: Path) -> list[Path]:
    paths = sorted(folder.glob("*.npz"))
    if not paths:
        raise RunError(f"{folder}: has no labelled scenes; make them with hearing-scenes")
    return paths


def read_shard(path: Path) -> Shard:
    """Sound and frames stay in half precision."""
    with np.load(path) as shard:
        if shard.get("format") != _FORMAT:
            raise RunError(f"{path}: is not in format {_FORMAT}; make the scenes again")

        def rows(kind: type) -> Iterator[dict[str, Floats]]:
            keys = {field.name: f"{kind.__name__}.{field.name}" for field in fields(kind)}
            columns = [np.split(shard[key], shard[f"{key}.ends"][:-1]) for key in keys.values()]
            return (dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True))

        examples = [Example(**row) for row in rows(Example)]
        return examples, [Ingredients(**row) for row in rows(Ingredients)]


class NewShards:
    """Each pass gives the shards of a folder that no earlier pass gave."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._given = folder, set[Path]()

    def __iter__(self) -> Iterator[Shard]:
        for path in _paths(self._folder):
            if path not in self._given:
                self._given.add(path)
                yield read_shard(path)


def read_examples(folder: Path) -> Iterator[Example]:
    for path in _paths(folder):
        yield from read_shard(path)[0]
