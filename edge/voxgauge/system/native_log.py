"""Keeps C libraries' chatter off standard error, which all of a process's threads share."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

# Without turns, a second thread would save the first one's sink and put that back for good.
_TURN = threading.RLock()


@contextmanager
def native_log_silenced() -> Iterator[int]:
    """Yields a descriptor that still reaches the real standard error."""
    with Path(os.devnull).open("wb") as sink, _diverted(sink) as saved:
        yield saved


@contextmanager
def native_lines_dropped(prefix: bytes) -> Iterator[None]:
    """Whatever else is written meanwhile, by other threads too, comes out at the end."""
    with _TURN, _scratch_file() as sink:
        try:
            with _diverted(sink):
                yield
        finally:
            lines = _written_to(sink).splitlines(keepends=True)
            with suppress(OSError):
                os.write(2, b"".join(line for line in lines if not line.startswith(prefix)))


@contextmanager
def native_log_kept() -> Iterator[Callable[[], str]]:
    """Yields a function that returns the chatter so far, where the cause of a failure may be."""
    with _scratch_file() as sink, _diverted(sink):
        yield lambda: _written_to(sink).decode(errors="replace")


def silence_for_good() -> None:
    """For a process that is ending."""
    _flush()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


@contextmanager
def _diverted(sink: IO[bytes]) -> Iterator[int]:
    with _TURN:
        _flush()
        try:
            saved = os.dup(2)
        except OSError:  # A program with windows but no console has no standard error.
            saved = os.open(os.devnull, os.O_WRONLY)
        try:
            os.dup2(sink.fileno(), 2)
            yield saved
        finally:
            os.dup2(saved, 2)
            os.close(saved)


def _flush() -> None:
    if sys.stderr:
        sys.stderr.flush()


def _scratch_file() -> IO[bytes]:
    if hasattr(os, "memfd_create"):  # It needs no room on a disk.
        return os.fdopen(os.memfd_create("log"), "r+b", 0)
    from tempfile import TemporaryFile

    return TemporaryFile(buffering=0)


def _written_to(sink: IO[bytes]) -> bytes:
    sink.seek(0)
    return sink.read()
