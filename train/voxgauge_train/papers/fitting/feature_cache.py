"""Feature frames of whole corpora, kept on disk as float16 and mapped into memory."""

import hashlib
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from numpy.random import Generator
from numpy.typing import NDArray
from tqdm import tqdm

from voxgauge.descriptors import NAMES, VERSION
from voxgauge.errors import AudioError
from voxgauge.features import Floats, FrontEnd, extract
from voxgauge.features.filters import cepstral_transform
from voxgauge_train.data.activity import FRAME_SAMPLES, active_frames
from voxgauge_train.data.corpora import Clip, load_audio
from voxgauge_train.papers.dbgnet.windows import described_seconds
from voxgauge_train.papers.fitting.preprocess import preprocessed
from voxgauge_train.papers.recipe import Preprocessing

# The runtime pads a recording's end with silence up to the next hop.
_TAIL_SAMPLES = 2048


@dataclass(frozen=True)
class Augmentation:
    """One degraded copy of each clip."""

    degrade: Callable[[Floats, Generator], Floats]
    seed: tuple[int, ...]
    fingerprint: str  # Of the noises and rooms.


@dataclass(frozen=True)
class Recording:
    stored: NDArray[np.float16]
    speech: NDArray[np.int32]  # The frames where the clean clip has speech.
    transform: Floats | None

    def frames(self, start: int = 0, end: int | None = None) -> Floats:
        frames = self.stored[start:end].astype(np.float32)
        return frames if self.transform is None else frames @ self.transform


def cached_features(
    clips: Sequence[Clip],
    front_end: FrontEnd,
    folder: Path,
    augmentation: Augmentation | None = None,
    *,
    preprocess: Sequence[Preprocessing] = (),
    described: int = 0,
) -> dict[Path, Recording]:
    """Each clip's frames, by its path. Clips that cannot be decoded or are silent are left out.

    With `described`, the frames are the descriptors of that many of the clip's seconds.
    """
    # Cepstra are a matrix product away from log-mel, so both are served by one cache.
    derived = bool(front_end.cepstra) and not front_end.energy_as_c0
    stored = replace(front_end, cepstra=None, lifter=0) if derived else front_end
    variant = augmentation and (augmentation.seed, augmentation.fingerprint)
    source = (VERSION, described) if described else stored
    files = fingerprint(clip.path for clip in clips)
    entry = folder / _digest((source, variant, files, *sorted(preprocess)))
    if not entry.is_dir():
        analyses = (
            _analyse(clip, number, stored, augmentation, preprocess, described)
            for number, clip in enumerate(tqdm(clips, "features", leave=False, disable=None))
        )
        _write(analyses, entry)
    with np.load(entry / "index.npz") as index:
        ends, speech = index["ends"], index["speech"]
    if not ends[-1]:
        return {}
    width = len(NAMES) if described else stored.width
    frames = np.asarray(np.memmap(entry / "frames.f16", np.float16, "r")).reshape(-1, width)
    transform = cepstral_transform(front_end) if derived else None
    return {
        clip.path: Recording(
            frames[start:end], np.flatnonzero(speech[start:end]).astype(np.int32), transform
        )
        for clip, start, end in zip(clips, ends, ends[1:], strict=False)
        if end > start
    }


def fingerprint(paths: Iterable[Path]) -> str:
    """Changes when any of these files does."""
    stats = [(str(path), path.stat()) for path in paths]
    return _digest([(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats])


def _digest(description: object) -> str:
    return hashlib.sha256(repr(description).encode()).hexdigest()[:20]


def _write(analyses: Iterable[tuple[Floats, NDArray[np.bool_]]], entry: Path) -> None:
    entry.parent.mkdir(parents=True, exist_ok=True)
    speech = [np.zeros(0, bool)]
    # An interrupted cache must not look like a finished one.
    with tempfile.TemporaryDirectory(dir=entry.parent) as temporary:
        draft = Path(temporary) / "draft"
        draft.mkdir()
        with (draft / "frames.f16").open("wb") as file:
            for frames, flags in analyses:
                file.write(frames.astype(np.float16).tobytes())
                speech.append(flags)
        ends = np.cumsum([len(flags) for flags in speech])
        np.savez(draft / "index.npz", ends=ends, speech=np.concatenate(speech))
        if not entry.exists():  # Another run may have finished the same cache meanwhile.
            draft.rename(entry)


def _analyse(
    clip: Clip,
    number: int,
    front_end: FrontEnd,
    augmentation: Augmentation | None,
    preprocess: Sequence[Preprocessing],
    described: int,
) -> tuple[Floats, NDArray[np.bool_]]:
    nothing = np.zeros(0, np.float32), np.zeros(0, bool)
    try:
        samples = load_audio(clip.path)
    except AudioError:
        return nothing
    if len(samples) < front_end.frame_samples + FRAME_SAMPLES or not samples.any():
        return nothing
    active = active_frames(samples)
    rng = np.random.default_rng([*augmentation.seed, number] if augmentation else number)
    if augmentation:
        samples = augmentation.degrade(samples, rng)
    if preprocess:
        samples, active = preprocessed(samples, active, preprocess)
    if not active.any():
        return nothing
    if described:
        return described_seconds(samples, active, described, rng), np.ones(described, bool)
    frames = extract(np.pad(samples, (0, _TAIL_SAMPLES)), front_end)
    speech = np.zeros(len(frames), bool)
    speech[np.flatnonzero(active) * FRAME_SAMPLES // front_end.hop_samples] = True
    return frames, speech
