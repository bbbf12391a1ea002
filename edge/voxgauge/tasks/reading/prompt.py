"""Turns a prompt's text into its words, each with the ways in which it may be pronounced."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain, islice, product
from typing import NamedTuple

from voxgauge.errors import SettingsError
from voxgauge.system.text import printable
from voxgauge.tasks.reading import numbers
from voxgauge.tasks.reading.dictionary import Pronunciation, look_up

MOST_CHARACTERS = 4000
MOST_WORDS = 500
_MOST_PRONUNCIATIONS = 12
_MOST_SOUNDS_IN_A_WORD = 100
_LONGEST_INITIALS = 4

_ASIDE = re.compile(r"\[[^\[\]]*\]")
_BETWEEN_WORDS = re.compile(r"[\s\N{EM DASH}\N{EN DASH};!?]+|--+|\.\.+|(?<!\d)[,/:]|[,/:](?!\d)")
_WORD = re.compile(r"(?:[^\W_]|[$£€&+=@%]).*(?<=[^\W_]|[&+=@%°])|[^\W_]|[&+=@%]")
_PIECE = re.compile(rf"{numbers.NUMERIC}|[^\W0-9_]+(?:'[^\W0-9_]+)*")
_APOSTROPHES = str.maketrans(dict.fromkeys("\u2018\u2019\u02bc\u00b4`", "'"))
_ABBREVIATIONS = {
    "kg": ("kilograms", "kilos", "kilogram"),
    "km": ("kilometers", "kilometer"),
    "cm": ("centimeters", "centimeter"),
    "ml": ("milliliters",),
    "mg": ("milligrams",),
    "rd": ("road",),
}
# The dictionary is American, so a spelling that it lacks is tried in its American form.
_BRITISH = (
    ("our", "or"),
    (r"([iy])s(e|ing|ation)", r"\1z\2"),
    (r"([bt])re(s?)$", r"\1er\2"),
    (r"ll(ed|ing|er|ous)", r"l\1"),
    ("ence", "ense"),
    ("ae", "e"),
)

# The dictionary holds many foreign words as names, so common short words tell the language.
_ENGLISH = re.compile(
    "the|and|of|to|you|that|it|he|she|they|we|with|this|for|are|were|have|has|had|his|my|your|our"
    "|at|from|not|but|be|by|is|was|will|can|what|please|there|their|would"
)
_FOREIGN = re.compile(
    "el|la|los|las|es|una?|uno|y|que|del|por|con|muy|esta|en|de|se|mi|su|como|para|buenos|dias"
    "|le|les|une|est|et|je|il|elle|nous|vous|des|du|dans|sur|pas|au|avec|suis|ce|qui|tres"
    "|der|das|und|ist|ich|ein|eine|nicht|mit|im|auf|dem|zu|sie|wir|ein|sind|wie|guten|von"
    "|di|che|sono|della|nel|sul|gli|molto|e|um|uma|nao|em|da|na|eu|os"
    "|het|een|ik|niet|op|zijn|och|att|jag|og|er|det|ikke|jest|nie|ja|ei|bir|ve"
)


class PromptWord(NamedTuple):
    text: str  # As it was written, without the punctuation round it.
    pronunciations: tuple[Pronunciation, ...]  # Empty if the dictionary lacks the word.


def split_words(prompt: str) -> list[str]:
    """The words to be read. Text in square brackets is a note to the reader."""
    text = unicodedata.normalize("NFKC", prompt.translate(_APOSTROPHES))
    text = "".join(char for char in text if unicodedata.category(char) != "Cf")
    text = text.replace("\N{FRACTION SLASH}", "/")
    found = (_WORD.search(token) for token in _BETWEEN_WORDS.split(_ASIDE.sub(" ", text)))
    return [word.group() for word in found if word]


def pronounce(prompt: str) -> list[PromptWord]:
    """Raises SettingsError for a prompt that is empty, too long or not English."""
    if len(prompt) > MOST_CHARACTERS or len(texts := split_words(prompt)) > MOST_WORDS:
        raise SettingsError(
            f"a prompt may have {MOST_WORDS} words and {MOST_CHARACTERS} characters;"
            " split this one into several"
        )
    if not texts:
        raise SettingsError("the prompt has no words to read")
    words = [PromptWord(text, _pronunciations(text)) for text in texts]
    _check_english(words)
    return words


def _check_english(words: Sequence[PromptWord]) -> None:
    english = sum(bool(_ENGLISH.fullmatch(word.text.lower())) for word in words)
    strange = [
        word.text
        for word in words
        if not word.pronunciations or _FOREIGN.fullmatch(_plain(word.text))
    ]
    foreign = len(strange) >= max(2, len(words) / 4) and len(strange) > 2 * english
    if foreign or not any(word.pronunciations for word in words):
        named = ", ".join(printable(text[:30]) for text in list(dict.fromkeys(strange))[:5])
        raise SettingsError(f"the prompt must be in English; not known as English words: {named}")


def _plain(text: str) -> str:
    """In lower case, without accents."""
    letters = unicodedata.normalize("NFKD", text.lower())
    return "".join(char for char in letters if not unicodedata.combining(char))


def _pronunciations(text: str) -> tuple[Pronunciation, ...]:
    plain = _plain(text)
    found = _of_word(plain) or look_up(f"{plain}.")
    if not found and text.isupper() and text.isalpha() and len(text) <= _LONGEST_INITIALS:
        found = _joined(look_up(f"{letter}.") for letter in plain)
    found = found or _joined(_of_piece(piece) for piece in _PIECE.findall(plain))
    return tuple(each for each in found if 0 < len(each) <= _MOST_SOUNDS_IN_A_WORD)


def _of_piece(piece: str) -> tuple[Pronunciation, ...]:
    if not re.fullmatch(numbers.NUMERIC, piece):
        return _of_word(piece)
    # One pronunciation of each reading, so that the limit leaves room for every reading.
    spoken = (_joined(_of_word(word) for word in said.split()) for said in numbers.readings(piece))
    return tuple(dict.fromkeys(chain.from_iterable(ways[:1] for ways in spoken)))


def _of_word(word: str) -> tuple[Pronunciation, ...]:
    if word in _ABBREVIATIONS:
        return tuple(look_up(each)[0] for each in _ABBREVIATIONS[word])
    for spelling in chain([word], (re.sub(old, new, word) for old, new in _BRITISH)):
        if found := look_up(spelling):
            return found
    stem = re.sub("'s$|(?<=...[^s])s$", "", word)
    return tuple(_with_s(each) for each in look_up(stem))


def _with_s(stem: Pronunciation) -> Pronunciation:
    if stem[-1] in ("S", "Z", "SH", "ZH", "CH", "JH"):
        return (*stem, "IH", "Z")
    return (*stem, "S" if stem[-1] in ("P", "T", "K", "F", "TH") else "Z")


def _joined(parts: Iterable[Sequence[Pronunciation]]) -> tuple[Pronunciation, ...]:
    """The parts said one after another. Empty if any part is unknown."""
    ways = islice(product(*parts), _MOST_PRONUNCIATIONS)
    return tuple(tuple(chain.from_iterable(way)) for way in ways)
