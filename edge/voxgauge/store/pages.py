"""Reads rows straight from the pages of an SQLite file that SQLite itself can no longer read.

SQLite gives up on a whole table when one of its upper pages is spoilt, although each leaf page
holds complete rows. The layout is that of https://www.sqlite.org/fileformat2.html.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

_PAGE_BYTES = 4096  # SQLite's default, which voxgauge has never changed.
_TABLE_LEAF = 13
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}
_FLOAT = 7
_LARGEST_ROW_BYTES = 1 << 22


def leaf_rows(path: Path) -> Iterator[tuple[int, list[Any]]]:
    """The rowid and the columns of every row that can be read, of whichever table."""
    with path.open("rb") as file:
        for number in range(2, path.stat().st_size // _PAGE_BYTES + 1):
            if (page := _page(file, number))[0] != _TABLE_LEAF:
                continue
            for index in range(min(int.from_bytes(page[3:5]), _PAGE_BYTES // 4)):
                with suppress(IndexError, KeyError, ValueError, struct.error):
                    yield _row(file, page, int.from_bytes(page[8 + 2 * index : 10 + 2 * index]))


def _page(file: BinaryIO, number: int) -> bytes:
    if number < 1:
        raise ValueError("a row ends early")
    file.seek((number - 1) * _PAGE_BYTES)
    return file.read(_PAGE_BYTES)


def _row(file: BinaryIO, page: bytes, at: int) -> tuple[int, list[Any]]:
    size, at = _varint(page, at)
    rowid, at = _varint(page, at)
    if size > _LARGEST_ROW_BYTES:
        raise ValueError("no row is so long")
    most, least = _PAGE_BYTES - 35, (_PAGE_BYTES - 12) * 32 // 255 - 23
    local = size if size <= most else least + (size - least) % (_PAGE_BYTES - 4)
    local = local if local <= most else least
    record, link = page[at : at + local], page[at + local : at + local + 4]
    while len(record) < size:
        overflow = _page(file, int.from_bytes(link))
        record, link = record + overflow[4:], overflow[:4]
    return rowid, _columns(record)


def _columns(record: bytes) -> list[Any]:
    header_end, at = _varint(record, 0)
    columns: list[Any] = []
    start = header_end
    while at < header_end:
        kind, at = _varint(record, at)
        size = 8 if kind == _FLOAT else _INTEGER_BYTES.get(kind, max(kind - 12, 0) // 2)
        data, start = record[start : start + size], start + size
        if kind >= 12:
            columns.append(data.decode() if kind % 2 else data)
        elif kind == _FLOAT:
            columns.append(struct.unpack(">d", data)[0])
        else:
            columns.append(int.from_bytes(data, signed=True) if size else _CONSTANTS[kind])
    return columns


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    raise ValueError("no number here is so large")
