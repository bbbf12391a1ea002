"""Requests to the monitor."""

import datetime
import difflib
import re
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from voxgauge.errors import SettingsError
from voxgauge.system.text import printable
from voxgauge.voice.calibration import HIGHEST_DB_SPL, LOWEST_DB_SPL

Action = Literal[
    "start",
    "stop",
    "mute",
    "unmute",
    "resend",
    "reset_baseline",
    "undo_reset",
    "remove",
    "set_name",
    "set_comparison",
    "list_sessions",
    "list_references",
    "set_plan",
    "enroll",
    "calibrate",
    "meter_reading",
    "cancel",
    "forget_voice",
    "forget_calibration",
]
CommandId = Annotated[str, Meta(max_length=128)] | int
LONGEST_SESSION_S = 86_400
LARGEST_COMMAND_BYTES = 4096
# For a command with one of the fields that can be long.
LARGEST_LONG_COMMAND_BYTES = 128 << 10

_Name = Annotated[str, Meta(max_length=200)]
_LONG_FIELDS = {"plan", "prompt", "ids"}
_TRIMMED_FIELDS = ("label", "name", "task", "prompt", "reference", "sentence", "target")
_NEEDED_FIELDS = {
    "resend": "from_seq",
    "meter_reading": "db_spl",
    "remove": "ids",
    "set_comparison": "ids",
}
_PLAIN_WORDS = {
    " | null": "",
    "`int | str`": "a whole number or text",
    "`float`": "a number",
    "`int`": "a whole number",
    "`str`": "text",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "an object",
    "`date`": "a date",
    "Invalid RFC3339 encoded date": "expected a date such as 2025-03-01",
    "Expected": "expected",
    "`": "",
}


class Command(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A request to the monitor."""

    action: Action
    id: CommandId | None = None
    label: _Name | None = None
    duration_s: Annotated[float, Meta(gt=0, le=LONGEST_SESSION_S)] | None = None
    task: _Name | None = None
    prompt: Annotated[str, Meta(max_length=10_000)] | None = None
    hearing_loss: Any = None  # Describes a listener, so models that rate the speaker ignore it.
    reference: _Name | None = None
    target: _Name | None = None
    sentence: Annotated[str, Meta(max_length=1000)] | None = None
    snr: Annotated[float, Meta(ge=-200, le=200)] | None = None
    from_seq: Annotated[int, Meta(ge=0, le=2**53)] | None = None
    db_spl: Annotated[float, Meta(ge=LOWEST_DB_SPL, le=HIGHEST_DB_SPL)] | None = None
    steady: bool = False  # Calibrate on a tone or noise, not on a voice.
    from_practice: bool = False  # Enrol from the sentences that were read already.
    plan: Any = None
    date: datetime.date | None = None
    ids: Annotated[list[_Name], Meta(min_length=1, max_length=2000)] | None = None
    name: _Name | None = None
    model: _Name | None = None
    limit: Annotated[int, Meta(ge=1, le=5000)] = 100
    schema: Literal[1] = 1
    device: str | None = None  # These two are in every payload, and ignored in a command.
    time: str | None = None

    def __post_init__(self) -> None:
        if (needed := _NEEDED_FIELDS.get(self.action)) and getattr(self, needed) is None:
            raise ValueError(f"{self.action} needs {needed}")
        if self.hearing_loss is not None:
            from voxgauge.hearing import HearingLoss  # A collector has no use for its networks.

            try:
                HearingLoss.parse(self.hearing_loss)
            except SettingsError as error:
                raise ValueError(str(error)) from error


class Malformed(Struct, frozen=True):
    """What came in place of a command."""

    cause: str
    id: CommandId | None = None


def parse_command(payload: bytes | bytearray) -> Command | Malformed:
    too_long = f"the command is over {LARGEST_COMMAND_BYTES} bytes"
    if len(payload) > LARGEST_LONG_COMMAND_BYTES:
        return Malformed(f"the command is over {LARGEST_LONG_COMMAND_BYTES} bytes")
    try:
        fields = msgspec.json.decode(payload, type=dict)
    except (ValueError, RecursionError, msgspec.DecodeError):
        return Malformed('the command is not a JSON object such as {"action": "start"}')
    if len(payload) > LARGEST_COMMAND_BYTES and _LONG_FIELDS.isdisjoint(fields):
        return Malformed(too_long, _id_of(fields))
    for name in _TRIMMED_FIELDS:
        # Rigs number their trials and sentences.
        if type(value := fields.get(name)) in (str, int):
            fields[name] = str(value).strip() or None
    try:
        return msgspec.convert(fields, Command)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        return Malformed(printable(_plainly(fields, str(error)))[:300], _id_of(fields))


def _id_of(fields: dict[str, Any]) -> CommandId | None:
    try:
        return msgspec.convert({"action": "stop", "id": fields.get("id")}, Command).id
    except msgspec.ValidationError:
        return None


def _plainly(fields: dict[str, Any], error: str) -> str:
    known = Command.__struct_fields__
    if unknown := next((name[:50] for name in fields if name not in known), None):
        nearest = difflib.get_close_matches(unknown.lower(), known, 1, 0)[0]
        return f"there is no field {unknown!r}; did you mean {nearest!r}?"
    if (action := fields.get("action")) not in get_args(Action):
        found = "no action is given" if action is None else f"there is no action {action!r:.50}"
        return f"{found}; choose from {', '.join(get_args(Action))}"
    if not (match := re.fullmatch(r"(.*) - at `\$\.(\w+).*`", error)):
        return error
    cause, field = match.groups()
    for jargon, plain in _PLAIN_WORDS.items():
        cause = cause.replace(jargon, plain)
    return f"{field}: {cause}"
