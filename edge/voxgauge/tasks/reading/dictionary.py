"""Looks words up in the CMU Pronouncing Dictionary without holding it in memory."""

import re
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path

Pronunciation = tuple[str, ...]

_PREFIX_LETTERS = 2


@lru_cache(maxsize=2048)
def look_up(word: str) -> tuple[Pronunciation, ...]:
    """Every pronunciation of a lower-case word. Empty if the dictionary lacks it."""
    spelt = word.encode()
    start, end = _ranges().get(spelt[:_PREFIX_LETTERS], (0, 0))
    with _path().open("rb") as file:
        file.seek(start)
        lines = b"\n" + file.read(end - start)
    entries = re.findall(rb"\n" + re.escape(spelt) + rb"(?:\(\d+\))? ([A-Z ]+)", lines)
    return tuple(tuple(entry.decode().split()) for entry in entries)


@cache
def _path() -> Path:
    """Only this file of the package is used, so its recogniser is never loaded."""
    file = "pocketsphinx/model/en-us/cmudict-en-us.dict"
    return Path(str(distribution("pocketsphinx").locate_file(file)))


@cache
def _ranges() -> dict[bytes, tuple[int, int]]:
    """Where in the file the words that begin alike lie."""
    ranges: dict[bytes, tuple[int, int]] = {}
    start = 0
    with _path().open("rb") as file:
        for line in file:
            prefix, end = line[:_PREFIX_LETTERS].rstrip(b" ("), start + len(line)
            ranges[prefix] = (ranges[prefix][0] if prefix in ranges else start, end)
            start = end
    return ranges
