"""Requests to the monitor."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from voxgauge.errors import SettingsError
from voxgauge.voice.calibration import HIGHEST_DB_SPL, LOWEST_DB_SPL

Action = Literal[
    "start",
    "stop",
    "mute",
    "unmute",
    "resend",
    "reset_baseline",
    "enroll",
    "calibrate",
    "meter_reading",
    "cancel",
    "forget_voice",
    "forget_calibration",
]
CommandId = Annotated[str, Meta(max_length=128)] | int
LONGEST_SESSION_S = 86_400


class Command(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A request to the monitor."""

    action: Action
    id: CommandId | None = None
    label: Annotated[str, Meta(max_length=200)] | None = None
    duration_s: Annotated[float, Meta(gt=0, le=LONGEST_SESSION_S)] | None = None
    hearing_loss: Any = None  # Describes a listener, so models that rate the speaker ignore it.
    from_seq: Annotated[int, Meta(ge=0, le=2**53)] | None = None
    db_spl: Annotated[float, Meta(ge=LOWEST_DB_SPL, le=HIGHEST_DB_SPL)] | None = None
    steady: bool = False  # Calibrate on a tone or noise, not on a voice.
    schema: Literal[1] = 1
    device: str | None = None  # These two are in every payload, and ignored in a command.
    time: str | None = None

    def __post_init__(self) -> None:
        if self.action == "resend" and self.from_seq is None:
            raise ValueError("resend needs from_seq")
        if self.action == "meter_reading" and self.db_spl is None:
            raise ValueError("meter_reading needs db_spl")
        if self.hearing_loss is not None:
            from voxgauge.hearing import HearingLoss  # A collector has no use for its networks.

            try:
                HearingLoss.parse(self.hearing_loss)
            except SettingsError as error:
                raise ValueError(str(error)) from error
