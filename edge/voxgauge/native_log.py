"""Keeps C libraries' chatter off standard error."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def native_log_silenced() -> Iterator[int]:
    """Yields a descriptor that still reaches the real standard error."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as sink:
            os.dup2(sink.fileno(), 2)
        yield saved
    finally:
        os.dup2(saved, 2)
        os.close(saved)
