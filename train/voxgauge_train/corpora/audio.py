"""Reads a clip as the runtime would hear it."""

from pathlib import Path

import soundfile

from voxgauge.errors import AudioError
from voxgauge.features import Floats
from voxgauge.resample import Resampler

AUDIO_SUFFIXES = frozenset({".wav", ".flac", ".ogg", ".opus", ".mp3", ".aif", ".aiff", ".sph"})


def load_audio(path: str | Path) -> Floats:
    """The whole file as float32, 16 kHz, mono. Raises AudioError if it cannot be used."""
    try:
        samples, sample_rate = soundfile.read(path, dtype="float32")
        resampler = Resampler(sample_rate)
        resampler.write(samples)
    except (soundfile.SoundFileError, AudioError) as error:
        raise AudioError(f"{path}: {error}") from error
    return resampler.drain()


def has_audio(path: Path) -> bool:
    """Whether the file's header can be read and promises some samples."""
    try:
        return bool(soundfile.info(path).frames > 0)
    except soundfile.SoundFileError:
        return False


def audio_files(folder: Path) -> list[Path]:
    """Audio at any depth, without the `._` companions that macOS adds to archives."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in AUDIO_SUFFIXES and not path.name.startswith(".")
    )
