from hypothesis import given
from hypothesis import strategies as st

from voxgauge.system.text import printable, spreadsheet_text


@given(st.text(st.characters()))
def test_any_text_becomes_printable_and_no_formula(text):
    assert printable(text).isprintable()
    assert not spreadsheet_text("=" + text).startswith("=")


def test_ordinary_names_are_unchanged():
    assert spreadsheet_text("Zoë/día 1 [a]-b.wav") == "Zoë/día 1 [a]-b.wav"
