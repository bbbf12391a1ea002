"""The records that every corpus layout is read into."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Clip:
    """One recording. What the corpus does not say is None."""

    path: Path
    speaker: str
    label: str | None = None
    sex: str | None = None  # "F" or "M"
    session: str | None = None
    microphone: str | None = None
    prompt_kind: str | None = None  # "word", "sentence", "instruction" or "picture"
    prompt: str | None = None
    take: str | None = None  # Shared by the recordings that several microphones made at once.
    extra: Mapping[str, str] = field(default_factory=dict, hash=False)  # Other manifest columns.


@dataclass(frozen=True)
class Corpus:
    name: str
    layout: str
    clips: tuple[Clip, ...]
    unreadable: tuple[Path, ...] = ()

    @property
    def speakers(self) -> list[str]:
        return sorted({clip.speaker for clip in self.clips})
