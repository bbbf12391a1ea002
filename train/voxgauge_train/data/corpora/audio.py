"""Reads a clip as the runtime would hear it."""

from pathlib import Path

from voxgauge.errors import AudioError
from voxgauge.features import Floats
from voxgauge.resample import Resampler
from voxgauge.sources import decoding

AUDIO_SUFFIXES = decoding.AUDIO_SUFFIXES | {".sph"}  # Speech corpora still come in NIST SPHERE.


def load_audio(path: str | Path) -> Floats:
    """The whole file as float32, 16 kHz, mono. Raises AudioError if it cannot be used."""
    with decoding.open_recording(Path(path)) as recording:
        resampler = Resampler(recording.sample_rate)
        for block in recording.blocks:
            resampler.write(block)
        return resampler.drain()


def has_audio(path: Path) -> bool:
    """Whether the file can be opened and has some samples."""
    try:
        with decoding.open_recording(path) as recording:
            return recording.duration_s > 0 or next(recording.blocks, None) is not None
    except AudioError:
        return False


def audio_files(folder: Path) -> list[Path]:
    """Audio at any depth, without the `._` companions that macOS adds to archives."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in AUDIO_SUFFIXES and not path.name.startswith(".")
    )
