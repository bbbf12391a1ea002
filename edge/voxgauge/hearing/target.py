"""Which of two talkers a blind score is about."""

from typing import Literal

from voxgauge.errors import SettingsError

Target = Literal["louder"]


def parse_target(value: object) -> Target | None:
    """`louder` in any letter case, or nothing."""
    text = "" if value is None else str(value).strip().lower()
    if text not in ("", "louder"):
        raise SettingsError(f"target {text[:40]!r}: give louder, or leave it out")
    return "louder" if text else None
