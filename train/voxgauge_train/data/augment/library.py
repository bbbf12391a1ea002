"""Recorded noises and room responses, split so that evaluation meets ones that training did not."""

from pathlib import Path
from typing import Literal

import numpy as np
import soundfile
import soxr

from voxgauge.batch.csv_reader import read_table
from voxgauge.errors import AudioError
from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge_train.data.corpora.audio import audio_files

Part = Literal["training", "held_out"]

_HELD_OUT_EVERY = 4


def read_part(folder: Path, part: Part) -> dict[str, list[Floats]]:
    """Each source's recordings, shaped (samples, channels), at 16 kHz.

    A source is a room, or the original that noise clips were cut from (the `room` or `url` column
    of the folder's manifest.csv), or else a file. Every fourth source is held out.
    """
    sources = _sources(Path(folder))
    chosen = {
        source: [_read(path) for path in sources[source]]
        for index, source in enumerate(sorted(sources))
        if (index % _HELD_OUT_EVERY == 2) == (part == "held_out")
    }
    if not chosen:
        raise AudioError(f"{folder}: has {len(sources)} recordings or rooms, and needs at least 3")
    return chosen


def _sources(folder: Path) -> dict[str, list[Path]]:
    manifest, rows = folder / "manifest.csv", {}
    if manifest.exists():
        rows = {
            row["path"].replace("\\", "/"): row
            for _, row in read_table(manifest, ("path",))
            if "path" in row
        }
    sources: dict[str, list[Path]] = {}
    for path in audio_files(folder):
        name = path.relative_to(folder).as_posix()
        row = rows.get(name, {})
        source = row.get("room") or f"{row.get('label', '')} {row.get('url') or name}"
        sources.setdefault(source, []).append(path)
    return sources


def _read(path: Path) -> Floats:
    try:
        samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    except soundfile.LibsndfileError as error:
        raise AudioError(f"{path}: {error.error_string}") from error
    return np.asarray(soxr.resample(samples, rate, SAMPLE_RATE))
