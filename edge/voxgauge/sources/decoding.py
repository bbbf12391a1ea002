"""Reads audio files by their content, block by block, so that memory does not grow with length.

A file is read whole, or an AudioError says what is wrong with it.
"""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from voxgauge.errors import AudioError
from voxgauge.features import Floats
from voxgauge.sources.file_parts import FilePart, find_parts, read_at

# What a folder's audio is usually named. Reading a file does not depend on its name.
AUDIO_SUFFIXES = frozenset(
    f".{name}"
    for names in (
        "wav wave bwf rf64 w64 aif aiff aifc au caf flac wv ogg oga opus spx mp3 mp2 aac ac3 wma",
        "m4a m4b m4r m4v mp4 mov qta 3gp 3gpp 3ga 3g2 amr awb webm weba mkv mka wmv avi mts dss",
    )
    for name in names.split()
)
_DATE = re.compile(r"(19[89]\d|2\d{3})([-:/.]?)[01]\d\2[0-3]\d")
_TIME = re.compile(r"\d\d[-:.]\d\d[-:.]\d\d")
# The first two say when recording began. A copy or an export may rewrite `creation_time`.
_DATE_TAGS = ("com.apple.quicktime.creationdate", "date", "creation_time")


@dataclass(frozen=True)
class Recording:
    sample_rate: int
    duration_s: float  # As the header states it, which may be a guess or 0.
    blocks: Iterator[Floats]  # Each is (frames, channels).
    recorded_at: str | None = None  # The date in the file's own tags, as it is written there.


@contextmanager
def open_recording(path: Path) -> Iterator[Recording]:
    """Any AudioError inside the `with` block comes out with the file's name in front."""
    from voxgauge.sources.tracks import Track, to_blocks  # A microphone has no use for FFmpeg.

    def frames(track: Track, parts: list[FilePart]) -> Iterator:
        while True:
            with closing(track):
                yield from track.frames()
            done = parts.pop(0)
            if track.end > done.start and read_at(file, track.end, 4) == magic and not parts:
                parts.append(FilePart(track.end, done.end))  # Another file of the same kind.
            if not parts:
                return
            track = Track(file, parts[0])

    try:
        with ExitStack() as stack:
            file = _open(path, stack)
            if not (magic := read_at(file, 0, 4)):
                raise AudioError("the file is empty")
            parts = find_parts(file)
            first = stack.enter_context(closing(Track(file, parts[0])))
            blocks = to_blocks(frames(first, parts), first.sample_rate, first.layout)
            stated_s = first.stated_s * parts[-1].end / parts[0].end
            yield Recording(first.sample_rate, stated_s, blocks, _date_tag(first.tags))
    except AudioError as error:
        raise AudioError(f"{path}: {error}") from error


def is_audio(path: Path) -> bool:
    """Whether a file in a folder should be read: it is named like audio, or it holds some."""
    if path.suffix.lower() in AUDIO_SUFFIXES:
        return True
    try:
        if not path.is_file():
            return False
        with open_recording(path) as recording:
            return next(recording.blocks, None) is not None
    except (AudioError, OSError):
        return False


def _open(path: Path, stack: ExitStack) -> BinaryIO:
    try:
        file = stack.enter_context(path.open("rb"))
        return file if file.seekable() else io.BytesIO(file.read())
    except OSError as error:
        raise AudioError("Is a directory" if path.is_dir() else error.strerror) from error


def _date_tag(tags: Mapping[str, str]) -> str | None:
    """A year alone is no date, and neither is the 1904 or 1970 of a recorder with no clock."""
    for text in (tags.get(name, "").strip() for name in _DATE_TAGS):
        if _DATE.match(text):
            time = tags.get("creation_time", "")  # A broadcast WAV keeps the time of day there.
            return f"{text} {time}" if _DATE.fullmatch(text) and _TIME.fullmatch(time) else text
    return None
