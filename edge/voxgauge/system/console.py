"""Makes a command's output the same bytes on every system."""

import io
import sys


def use_utf8() -> None:
    """Windows would write a redirected stream in its code page, and double a CSV's returns."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors=stream.errors, newline="\n")
