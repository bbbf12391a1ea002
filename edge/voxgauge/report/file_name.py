"""Names a report's file for whose it is, so that two patients' reports cannot be mixed up."""

import unicodedata
from itertools import groupby

from voxgauge.trends import History

_LONGEST_NAME = 40  # Characters. At four bytes each, the whole still fits any file system.


def report_file_name(history: History, by: str = "") -> str:
    """Of the page, or with `by` of the table. It is safe on every system."""
    name = unicodedata.normalize("NFC", history.about().name or "")[:_LONGEST_NAME]
    words = ["".join(chars) for kept, chars in groupby(name, _in_a_word) if kept]
    stem = "-".join(["voxgauge-report", *words])
    return f"{stem}-by-{by}.csv" if by else f"{stem}.html"


def _in_a_word(char: str) -> bool:
    """A letter, a mark such as an Indic vowel sign, or a digit."""
    return unicodedata.category(char)[0] in "LMN"
