import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voxgauge.errors import SettingsError
from voxgauge.tasks.reading.prompt import pronounce, split_words


def ways(text):
    (word,) = pronounce(text)
    return word.pronunciations


def test_punctuation_and_notes_are_not_words():
    prompt = "\u201cWell\u2014don\u2019t,\u201d said Dr. Lee [slowly]..."
    prompt += " it's 3:30,or $1,200.50 (50%) - a/b!"
    assert split_words(prompt) == [
        *("Well", "don't", "said", "Dr", "Lee", "it's", "3:30", "or", "$1,200.50", "50%", "a", "b")
    ]


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("93", "ninety three"),
        ("1,200", "one thousand two hundred"),
        ("105", "a hundred and five"),
        ("1999", "nineteen ninety nine"),
        ("1980s", "nineteen eighties"),
        ("21st", "twenty first"),
        ("3.5", "three point five"),
        ("7:05", "seven oh five"),
        ("7pm", "seven p.m."),
        ("½", "a half"),
        ("£3.50", "three pounds fifty"),
        ("50%", "fifty percent"),
        ("5kg", "five kilos"),
        ("&", "and"),
        ("sun-dried", "sun dried"),
        ("CAFÉ", "cafe"),
        ("neighbourhoods", "neighborhoods"),
        ("GPX", "gee pea ex"),
    ],
)
def test_what_is_written_may_be_said_as_people_say_it(written, spoken):
    said = tuple(phone for word in pronounce(spoken) for phone in word.pronunciations[0])
    assert said in ways(written)


def test_a_possessive_that_the_dictionary_lacks_is_built():
    assert ways("kettle's") == ((*ways("kettle")[0], "Z"),)


def test_unknown_words_keep_their_place():
    words = pronounce("Ask Zbyszko about the florbix")
    assert [word.text for word in words if not word.pronunciations] == ["Zbyszko", "florbix"]


@pytest.mark.parametrize(
    "prompt",
    [
        "Der Hund ist im Garten.",
        "La casa es grande.",
        "Je suis très content de vous voir.",
        "Il gatto dorme sul divano.",
        "Ik heb een hond.",
        "Привет, как дела?",
        "今天天气很好",
        "Hyvää huomenta",
    ],
)
def test_other_languages_are_refused(prompt):
    with pytest.raises(SettingsError, match="must be in English"):
        pronounce(prompt)


@pytest.mark.parametrize("prompt", ["", " ?! ", "[only a note]", "go " * 501, "a" * 5000])
def test_empty_and_endless_prompts_are_refused(prompt):
    with pytest.raises(SettingsError, match=r"no words|500 words"):
        pronounce(prompt)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.text("0159$£%.,:/'- asthnd½é[]&°²٣", max_size=20) | st.text(max_size=12))
def test_any_text_is_pronounced_or_refused(text):
    with contextlib.suppress(SettingsError):
        assert [word.text for word in pronounce(f"the {text}")] == split_words(f"the {text}")
