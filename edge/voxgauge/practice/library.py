"""The shipped prompts."""

from functools import cache
from importlib.resources import files
from itertools import chain, zip_longest

from voxgauge.messages.practice import Library


@cache
def sentence_sets() -> tuple[tuple[str, ...], ...]:
    """Sets of ten sentences, matched in difficulty."""
    return _blocks("sentences.txt")


@cache
def minimal_pairs() -> dict[str, tuple[str, ...]]:
    """By contrast. Each prompt is two words that differ in one sound."""
    return {contrast: tuple(pairs) for contrast, *pairs in _blocks("minimal_pairs.txt")}


def prompts_of(library: Library) -> tuple[str, ...]:
    if library == "sentences":
        return tuple(chain.from_iterable(sentence_sets()))
    if library == "minimal_pairs":
        in_turn = chain.from_iterable(zip_longest(*minimal_pairs().values()))
        return tuple(pair for pair in in_turn if pair)
    return minimal_pairs()[library]


def _blocks(name: str) -> tuple[tuple[str, ...], ...]:
    text = files("voxgauge.practice").joinpath(name).read_text("utf8")
    return tuple(tuple(block.splitlines()) for block in text.strip().split("\n\n"))
