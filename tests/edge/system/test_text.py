from unicodedata import category

from hypothesis import given
from hypothesis import strategies as st

from voxgauge.system.text import printable, spreadsheet_text


@given(st.text(st.characters()))
def test_any_text_becomes_printable_and_no_formula(text):
    assert not {category(char) for char in printable(text)} & {"Cc", "Cs", "Zl", "Zp"}
    assert not spreadsheet_text("=" + text).startswith("=")


def test_ordinary_names_are_unchanged():
    assert spreadsheet_text("Zoë/día 1 [a]-b.wav") == "Zoë/día 1 [a]-b.wav"


def test_other_scripts_spaces_and_joiners_survive_but_hide_no_formula():
    for label in ("山田\u3000花子", "a\u00a0b", "می\u200cشود"):
        assert spreadsheet_text(label) == label
    for formula in ("\u3000=1+1", "\u200b@SUM(A1)", "\uff1d1+1"):
        assert spreadsheet_text(formula) == f"'{formula}"
    assert printable("a\u202eb\udc80") == r"a\u202eb\udc80"
