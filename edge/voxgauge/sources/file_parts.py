"""Checks how a file is laid out, where a decoder would stop early without a word.

Files joined with `cat` are split into their parts, and a WAV header's length is not believed
when the samples go on past it.
"""

import io
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from voxgauge.errors import AudioError

# A writer that cannot go back to the header, as on a pipe, states about this much or more.
_PLACEHOLDER_BYTES = 0x7FFF0000
_OGG_FIRST_PAGE = 2


class FilePart(NamedTuple):
    start: int
    end: int
    ignore_length: bool = False  # A WAV whose samples reach its end, whatever its header says.
    missing_bytes: int = 0  # Of samples that a WAV's header states, past the end of the file.


class Window(io.RawIOBase):
    """A part of a file, as a file. It has no name, so a decoder can go only by its content."""

    def __init__(self, file: BinaryIO, part: FilePart) -> None:
        self._file, self._part, self._at = file, part, 0

    def read(self, size: int = -1) -> bytes:
        left = max(self._part.end - self._part.start - self._at, 0)
        data = read_at(
            self._file, self._part.start + self._at, left if size < 0 else min(size, left)
        )
        self._at += len(data)
        return data

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = max(offset + (0, self._at, self._part.end - self._part.start)[whence], 0)
        return self._at

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


def read_at(file: BinaryIO, at: int, size: int) -> bytes:
    file.seek(at)
    return file.read(size)


def find_parts(file: BinaryIO) -> list[FilePart]:
    size, head = file.seek(0, io.SEEK_END), read_at(file, 0, 12)
    if head[:4] == b"RIFF" and head[8:] == b"WAVE":
        return list(_wav_parts(file, size))
    if head[:4] == b"OggS" and size >= 27:
        starts = list(_ogg_starts(file, size))
    elif head[4:8] == b"ftyp":
        starts = list(_mp4_starts(file))
    else:
        starts = [0]
    return [FilePart(*span) for span in zip(starts, [*starts[1:], size], strict=True)]


def _wav_parts(file: BinaryIO, size: int) -> Iterator[FilePart]:
    start, at, last = 0, 12, b""
    while len(header := read_at(file, at, 12)) >= 8:
        name, length = header[:4], int.from_bytes(header[4:8], "little")
        if name == b"RIFF" and header[8:] == b"WAVE":
            yield FilePart(start, at)
            start, at, last = at, at + 12, b""
            continue
        over = at + 8 + length - size
        if name == b"data" and over > 0:
            yield FilePart(start, size, True, over if length < _PLACEHOLDER_BYTES else 0)
            return
        if over > 0 or not all(32 <= byte < 127 for byte in name):
            # After the samples, this is either an unpadded chunk, a tag, or more samples.
            tagged = read_at(file, at - 1, 4).isalpha() and size - at < 4096
            yield FilePart(start, size, last == b"data" and not (tagged or name[:3] == b"ID3"))
            return
        at, last = at + 8 + length + length % 2, name
    yield FilePart(start, size)


def _ogg_starts(file: BinaryIO, size: int) -> Iterator[int]:
    """Each stream of a part begins with a marked page, and those pages come first."""
    at, among_first = 0, False
    while at < size:
        header = read_at(file, at, 27 + 255)
        if header[:4] != b"OggS" or len(header) < 27:
            if b"OggS" in read_at(file, at + 1, 1 << 20):
                raise AudioError(f"damaged audio (no Ogg page at byte {at})")
            return
        first = bool(header[5] & _OGG_FIRST_PAGE)
        if at == 0 or (first and not among_first):
            yield at
        at, among_first = at + 27 + header[26] + sum(header[27 : 27 + header[26]]), first
    if at > size:
        raise AudioError("the file is cut short, in the middle of an Ogg page")


def _mp4_starts(file: BinaryIO) -> Iterator[int]:
    at, indexed = 0, False
    while len(header := read_at(file, at, 16)) >= 8:
        length = int.from_bytes(header[:4])
        if header[4:8] == b"ftyp":
            yield at
        indexed |= header[4:8] == b"moov"
        if (length := int.from_bytes(header[8:]) if length == 1 else length) < 8:
            break
        at += length
    if not indexed:
        raise AudioError("the MP4 file has no index: its recorder or its copy did not finish")
