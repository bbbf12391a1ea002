"""What a device knows about its user and its microphones, kept in the state folder."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from voxgauge.errors import SettingsError
from voxgauge.system.state_file import load_state, save_state

FORMAT = 1
PROFILE_FILE = "profile.json"
# Seconds of speech.
LEAST_VOICEPRINT_S, LEAST_ENROLMENT_S, ENROLMENT_S = 5.0, 10.0, 30.0
_OFFERED_FROM_S = 20.0


class Voiceprint(Struct, frozen=True, kw_only=True):
    """An average over the user's speech, from which no words can be recovered."""

    encoder: str  # The version of the encoder that made it.
    embedding: tuple[float, ...]  # The mean of unit vectors, so longer if they agreed.
    pitch_hz: Annotated[float, Meta(gt=0)] | None
    speech_s: Annotated[float, Meta(ge=LEAST_VOICEPRINT_S)]
    microphone: str  # It works with others too, less surely.
    created: datetime


class Calibration(Struct, frozen=True, kw_only=True):
    microphone: str  # A source's name. It holds for no other.
    offset_db: Annotated[float, Meta(ge=0, le=250)]  # dB SPL minus dBFS.
    created: datetime


class Profile(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    voiceprint: Voiceprint | None = None
    # The voice of the latest sessions and imports, whether or not anyone is enrolled.
    heard: Voiceprint | None = None
    calibrations: tuple[Calibration, ...] = ()

    @classmethod
    def load(cls, folder: str | Path) -> "Profile":
        """An empty profile if the folder has none. Raises SettingsError if it cannot be used."""
        return load_state(Path(folder, PROFILE_FILE), cls, FORMAT, "delete it and enrol again")

    def save(self, folder: str | Path) -> None:
        """Readable by its owner only. A power cut leaves the old profile or the new one."""
        save_state(Path(folder, PROFILE_FILE), self)

    def calibration(self, microphone: str) -> Calibration | None:
        return next((each for each in self.calibrations if each.microphone == microphone), None)

    def with_voiceprint(self, voiceprint: Voiceprint | None) -> "Profile":
        """What was heard before is forgotten, since it may have been someone else."""
        return replace(self, voiceprint=voiceprint, heard=None)

    @property
    def can_enrol(self) -> bool:
        """Whether nobody is enrolled, and enough of one voice was heard to enrol it as it is."""
        return not self.voiceprint and bool(self.heard and self.heard.speech_s >= _OFFERED_FROM_S)

    def enrolled_from_heard(self) -> "Profile":
        """Raises SettingsError if too little was heard."""
        if not self.heard or self.heard.speech_s < _OFFERED_FROM_S:
            raise SettingsError(
                f"enrolling from practice needs {_OFFERED_FROM_S:.0f} s of one voice:"
                " read a few more sentences first"
            )
        return self.with_voiceprint(self.heard)

    def with_calibration(self, calibration: Calibration) -> "Profile":
        others = self.without_calibration(calibration.microphone).calibrations
        return replace(self, calibrations=(*others, calibration))

    def without_calibration(self, microphone: str) -> "Profile":
        kept = tuple(each for each in self.calibrations if each.microphone != microphone)
        return replace(self, calibrations=kept)
