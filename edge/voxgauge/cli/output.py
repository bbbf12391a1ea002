"""Errors, log lines and tables, each safe to print whatever text they hold."""

import logging
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from voxgauge.system.text import printable


def complain(message: str) -> None:
    print(f"voxgauge: {printable(message)}", file=sys.stderr)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Plain columns that are never cut or wrapped, so they can be piped."""
    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


class _LineHandler(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        # Descriptor 2 itself is pointed elsewhere while native libraries start.
        self._stderr = os.dup(2)

    def emit(self, record: logging.LogRecord) -> None:
        level = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        line = f"{level}{printable(record.getMessage())}\n"
        with suppress(OSError):  # The log may be a file on a full disk.
            if sys.stderr is sys.__stderr__:
                os.write(self._stderr, line.encode(errors="backslashreplace"))
            else:  # The live view swaps it, to keep lines above the meters.
                sys.stderr.write(line)


def start_logging(*, verbose: bool) -> None:
    """Without times, which a service manager adds."""
    logging.basicConfig(handlers=[_LineHandler()])
    logging.getLogger("voxgauge").setLevel(logging.DEBUG if verbose else logging.INFO)
