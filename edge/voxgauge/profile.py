"""What a device knows about its user and its microphones, kept in the state folder."""

import os
from datetime import datetime
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from voxgauge.errors import SettingsError

FORMAT = 1
PROFILE_FILE = "profile.json"


class Voiceprint(Struct, frozen=True, kw_only=True):
    """An average over the user's speech, from which no words can be recovered."""

    encoder: str  # The version of the encoder that made it.
    embedding: tuple[float, ...]  # The mean of unit vectors, so longer if they agreed.
    pitch_hz: Annotated[float, Meta(gt=0)] | None
    speech_s: Annotated[float, Meta(ge=5)]
    microphone: str  # It works with others too, less surely.
    created: datetime


class Calibration(Struct, frozen=True, kw_only=True):
    microphone: str  # A source's name. It holds for no other.
    offset_db: Annotated[float, Meta(ge=0, le=250)]  # dB SPL minus dBFS.
    created: datetime


class _Versioned(Struct, frozen=True, kw_only=True):
    format: int = FORMAT


class Profile(_Versioned, frozen=True, kw_only=True):
    voiceprint: Voiceprint | None = None
    calibrations: tuple[Calibration, ...] = ()

    @classmethod
    def load(cls, folder: str | Path) -> "Profile":
        """An empty profile if the folder has none. Raises SettingsError if it cannot be used."""
        path = Path(folder, PROFILE_FILE)
        try:
            content = path.read_bytes()
            if (found := msgspec.json.decode(content, type=_Versioned).format) != FORMAT:
                raise SettingsError(f"{path}: has format {found}, and this voxgauge reads {FORMAT}")
            return msgspec.json.decode(content, type=cls)
        except FileNotFoundError:
            return cls()
        except OSError as error:
            raise SettingsError(f"{path}: {error.strerror}") from error
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise SettingsError(f"{path}: damaged ({error}); delete it and enrol again") from error

    def save(self, folder: str | Path) -> None:
        """Readable by its owner only. A power cut leaves the old profile or the new one."""
        path = Path(folder, PROFILE_FILE)
        draft = path.with_suffix(".new")
        try:
            draft.unlink(missing_ok=True)
            draft.touch(0o600)
            with draft.open("wb") as file:
                file.write(msgspec.json.encode(self))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        except OSError as error:
            raise SettingsError(f"cannot write {path}: {error.strerror}") from error

    @staticmethod
    def delete(folder: Path) -> None:
        path = folder / PROFILE_FILE
        try:
            path.unlink(missing_ok=True)
            path.with_suffix(".new").unlink(missing_ok=True)
        except OSError as error:
            raise SettingsError(f"cannot delete {path}: {error.strerror}") from error

    def calibration(self, microphone: str) -> Calibration | None:
        return next((each for each in self.calibrations if each.microphone == microphone), None)

    def with_voiceprint(self, voiceprint: Voiceprint | None) -> "Profile":
        return replace(self, voiceprint=voiceprint)

    def with_calibration(self, calibration: Calibration) -> "Profile":
        others = self.without_calibration(calibration.microphone).calibrations
        return replace(self, calibrations=(*others, calibration))

    def without_calibration(self, microphone: str) -> "Profile":
        kept = tuple(each for each in self.calibrations if each.microphone != microphone)
        return replace(self, calibrations=kept)
