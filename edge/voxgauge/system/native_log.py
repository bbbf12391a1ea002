"""Keeps C libraries' chatter off standard error."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def native_log_silenced() -> Iterator[int]:
    """Yields a descriptor that still reaches the real standard error."""
    with Path(os.devnull).open("wb") as sink, _diverted(sink) as saved:
        yield saved


@contextmanager
def native_log_kept() -> Iterator[Callable[[], str]]:
    """Yields a function that returns the chatter so far, where the cause of a failure may be."""
    from tempfile import TemporaryFile

    with TemporaryFile() as sink, _diverted(sink):
        yield lambda: os.pread(sink.fileno(), 1 << 20, 0).decode(errors="replace")


def silence_for_good() -> None:
    """For a process that is ending."""
    sys.stderr.flush()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


@contextmanager
def _diverted(sink: IO[bytes]) -> Iterator[int]:
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        os.dup2(sink.fileno(), 2)
        yield saved
    finally:
        os.dup2(saved, 2)
        os.close(saved)
