"""Checks what a report was asked to cover."""

from datetime import date

from voxgauge.errors import SettingsError
from voxgauge.trends import About, History


def check_selection(
    history: History, first: date | None, last: date | None, model: str | None
) -> About:
    for day in (first, last):
        if day and day.year < 1970:
            raise SettingsError(f"{day} is before 1970")
    if first and last and first > last:
        raise SettingsError(f"the range begins on {first}, after its end on {last}")
    about = history.about()
    if model and model not in about.models:
        known = ", ".join(about.models) or "none"
        raise SettingsError(f"no history of model {model!r}; there is of: {known}")
    return about
