"""Keeps file names and labels from acting as anything but text."""

import re
import unicodedata

# Of a device or a model, which becomes one level of a topic.
NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}"
# Control codes, line breaks, changes of writing direction, and a file name's undecodable bytes.
_ACTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line with no terminal control codes. Every script's spaces and joiners stay."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text)


def spreadsheet_text(text: str) -> str:
    """A cell that a spreadsheet will not run as a formula, full-width signs included."""
    text = printable(text)
    plain = unicodedata.normalize("NFKC", text)
    visible = (char for char in plain if unicodedata.category(char) not in ("Zs", "Cf"))
    return f"'{text}" if next(visible, None) in ("=", "+", "-", "@") else text
