"""Keeps a long-running process from holding on to memory that it no longer uses."""

import ctypes
import mmap
import os
import platform
from contextlib import suppress
from pathlib import Path

_M_ARENA_MAX = -8
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    """Otherwise each thread gets its own, which stays at the largest size it ever had."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def release_free_memory() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def release_file(path: Path) -> None:
    """Give back the pages of a file that is mapped for reading. They return if they are read."""
    if not _GLIBC:
        return
    name = b" " + os.fsencode(path.resolve())
    with suppress(OSError):
        for line in Path("/proc/self/maps").read_bytes().splitlines():
            span, access, _ = line.split(maxsplit=2)
            if line.endswith(name) and access.startswith(b"r-"):
                start, end = (int(address, 16) for address in span.split(b"-"))
                _GLIBC.madvise(
                    ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED
                )
