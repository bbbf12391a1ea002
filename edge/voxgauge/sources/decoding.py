"""Reads audio files block by block, so that memory does not grow with their length."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from io import BufferedReader
from itertools import chain
from pathlib import Path

import numpy as np
import soundfile

from voxgauge.errors import AudioError
from voxgauge.features import Floats
from voxgauge.system.native_log import native_log_silenced

# Naming the container stops FFmpeg from treating a file as a playlist of other addresses.
_PYAV_CONTAINERS = {".m4a": "mp4", ".mp4": "mp4", ".aac": "aac", ".webm": "webm"}
_SOUNDFILE_SUFFIXES = ".wav .flac .ogg .oga .opus .mp3 .aif .aiff .au .caf .w64"
AUDIO_SUFFIXES = frozenset([*_SOUNDFILE_SUFFIXES.split(), *_PYAV_CONTAINERS])
_BLOCK_FRAMES = 1 << 16
_UNKNOWN_FRAMES = 2**63 - 1  # Of a FLAC that was written to a pipe.


@dataclass(frozen=True)
class Recording:
    sample_rate: int
    duration_s: float  # As the header states it.
    blocks: Iterator[Floats]  # Each is (frames, channels).


@contextmanager
def open_recording(path: Path) -> Iterator[Recording]:
    """Any AudioError inside the `with` block comes out with the file's name in front."""
    try:
        with ExitStack() as stack:
            try:
                file = stack.enter_context(path.open("rb"))
            except OSError as error:
                raise AudioError(error.strerror) from error
            if path.is_file() and not path.stat().st_size:
                raise AudioError("the file is empty")
            yield stack.enter_context(_decode(file, path.suffix.lower()))
    except AudioError as error:
        raise AudioError(f"{path}: {error}") from error


def _decode(file: BufferedReader, suffix: str) -> AbstractContextManager[Recording]:
    if suffix in _PYAV_CONTAINERS:
        return _with_pyav(file, _PYAV_CONTAINERS[suffix])
    return _with_soundfile(file)


class _ForwardOnly(soundfile.SoundFile):
    def seekable(self) -> bool:
        """Otherwise soundfile seeks after every read, which puts a click into MP3."""
        return False


@contextmanager
def _with_soundfile(file: BufferedReader) -> Iterator[Recording]:
    def read() -> Floats:
        # The MP3 decoder comments on every damaged frame.
        with native_log_silenced() if sound.format == "MP3" else nullcontext():
            return sound.read(_BLOCK_FRAMES, "float32", always_2d=True)

    def blocks() -> Iterator[Floats]:
        while len(block := read()):
            yield block

    try:
        with native_log_silenced():
            sound = _ForwardOnly(os.fsencode(file.name))
    except (soundfile.LibsndfileError, TypeError) as error:  # TypeError is for `.raw`.
        raise AudioError("not a WAV, FLAC, Ogg or MP3 file, or its header is damaged") from error
    try:
        with sound:
            stated = 0 if sound.frames == _UNKNOWN_FRAMES else sound.frames
            yield Recording(sound.samplerate, stated / sound.samplerate, blocks())
    except soundfile.LibsndfileError as error:
        raise AudioError(f"damaged audio ({error.error_string.strip(' .')})") from error


@contextmanager
def _with_pyav(file: BufferedReader, container_format: str) -> Iterator[Recording]:
    try:
        import av
    except ImportError as error:
        raise AudioError("this format needs the m4a extra: install 'voxgauge[m4a]'") from error

    def blocks() -> Iterator[Floats]:
        to_floats = av.AudioResampler("fltp", rate=stream.rate, frame_size=_BLOCK_FRAMES)
        for frame in chain(container.decode(stream), [None]):  # None flushes.
            for part in to_floats.resample(frame):
                yield np.asarray(part.to_ndarray().T, np.float32)

    try:
        with av.open(file, "r", format=container_format) as container:
            if not container.streams.audio:
                raise AudioError("the file has no audio track")
            stream = container.streams.audio[0]
            yield Recording(stream.rate, (container.duration or 0) / av.time_base, blocks())
    except av.FFmpegError as error:
        raise AudioError(f"cannot be decoded as {container_format} ({error.strerror})") from error
