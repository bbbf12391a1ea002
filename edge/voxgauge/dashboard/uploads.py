"""Adds an uploaded recording to a history. The worker runs it."""

from pathlib import Path

from msgspec import Struct

from voxgauge.errors import AudioError, SettingsError
from voxgauge.recordings import Importer
from voxgauge.report import wording
from voxgauge.store import queries
from voxgauge.store.database import snapshot

_OUTCOMES = {
    "added": "was added under",
    "moved": "was there already, and has moved to",
    "updated": "was there already, and was rated again, under",
    "unchanged": "was there already, under",
}


class Outcome(Struct):
    text: str
    doubtful: bool


def add_upload(folder: Path, file: Path, *, name: str, day: str, task: str, prompt: str) -> Outcome:
    """Raises SettingsError if the file or its description is at fault."""
    with snapshot(folder) as database:
        if queries.simulated(database):
            raise SettingsError("a simulated history takes no recordings")
    try:
        row = Importer(folder).add(file, day or None, task=task, prompt=prompt or None, name=name)
    except AudioError as error:
        raise SettingsError(str(error).replace("give --recorded-at", "choose one above")) from error
    sentences = [f"{name} {_OUTCOMES[row.outcome]} {wording.day(row.start)}."]
    if row.not_counted:
        sentences.append(f"It does not count: {wording.left_out(row.not_counted).lower()}.")
    elif row.score is not None:
        sentences.append(f"Its score is {wording.number(row.score)}.")
    if row.unfamiliar_voice:
        sentences.append(f"{wording.UNFAMILIAR_VOICE} If it is someone else, remove it below.")
    return Outcome(" ".join(sentences), doubtful=row.unfamiliar_voice or not row.counted)
