"""Turns a device's message into something safe to store, or says why it is not."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from voxgauge.fleet.topics import Topic
from voxgauge.messages import LONGEST_SESSION_S, Message, Removal, Summary, Trend

LARGEST_MESSAGE_BYTES = 250_000
_HIGHEST_SEQ = 2**53  # As far as `resend` can ask.
_LONGEST_NAME = 200
# Past any measure, and far short of what would overflow a sum in a query.
_LARGEST_NUMBER = 1e9

_Seq = Annotated[int, Meta(ge=0, le=_HIGHEST_SEQ)]
_Message = TypeVar("_Message", bound=Message)
Status = Literal["online", "stopped", "offline"]


class DeviceHealth(Message, frozen=True, kw_only=True):
    """The part of `health` that is kept, so that a change to the rest cannot get it refused."""

    outbox_depth: _Seq
    microphone: str | None = None
    muted: bool | None = None
    store_error: str | None = None
    clock_synced: bool | None = None
    versions: dict[str, str] | None = None
    store_id: str | None = None
    first_seq: _Seq | None = None
    last_seq: _Seq | None = None
    revisions: _Seq | None = None
    first_revised_seq: _Seq | None = None
    store_damage: str | None = None
    summaries_lost: _Seq | None = None


class Refusal(Struct, frozen=True):
    cause: str


class Report(Struct, frozen=True):
    device: str
    content: Summary | Removal | DeviceHealth | Trend | Status | Refusal
    retained: bool = False  # Replayed by the broker, so the device may be long gone.


def read_report(topic: Topic, payload: bytes, *, retained: bool = False) -> Report:
    try:
        return Report(topic.device, _read(topic, payload), retained)
    except (ValueError, OverflowError, RecursionError, msgspec.DecodeError) as error:
        cause = f"{topic.kind}: {error}"[:_LONGEST_NAME]
        return Report(topic.device, Refusal(_storable(cause)), retained)


def _read(topic: Topic, payload: bytes) -> Summary | Removal | DeviceHealth | Trend | Status:
    if len(payload) > LARGEST_MESSAGE_BYTES:
        raise ValueError(f"it is over {LARGEST_MESSAGE_BYTES} bytes")
    if topic.kind == "status":
        return msgspec.convert(payload.decode(), Status)
    if topic.kind == "health":
        return _decode(topic, payload, DeviceHealth)
    if topic.kind == "trend":
        return _decode(topic, payload, Trend)
    if topic.kind == "removed":
        return _checked(_decode(topic, payload, Removal), {})
    summary = _decode(topic, payload, Summary)
    faults = {
        "its model is not the topic's": summary.model != topic.model,
        "its speech_s is out of range": not 0 <= summary.speech_s <= 2 * LONGEST_SESSION_S,
        "it has a kind of speech out of range": not all(
            0 <= share.score <= 100 and share.speech_s >= 0 for share in summary.kinds.values()
        ),
    }
    return _checked(summary, faults)


def _checked(message: Summary | Removal, its_own_faults: dict[str, bool]) -> Summary | Removal:
    faults = its_own_faults | {
        "its seq is out of range": not 1 <= message.seq <= _HIGHEST_SEQ,
        "its revision is out of range": not 0 <= message.revision <= _LARGEST_NUMBER,
        "its id is empty or too long": not 0 < len(message.id) <= _LONGEST_NAME,
    }
    for cause, fault in faults.items():
        if fault:
            raise ValueError(cause)
    return message


def _decode(topic: Topic, payload: bytes, kind: type[_Message]) -> _Message:
    message = msgspec.json.decode(payload, type=kind)
    # The broker's access rules vouch for the topic, and nothing vouches for the payload.
    if message.device != topic.id:
        raise ValueError("its device is not the topic's")
    return msgspec.convert(_storable(msgspec.to_builtins(message, builtin_types=[datetime])), kind)


def _storable(value: Any) -> Any:
    """Plain data that PostgreSQL can hold and compute with."""
    kind = type(value)
    if kind is float:
        if abs(value) > _LARGEST_NUMBER:
            raise ValueError("it has a number out of range")
        return value if abs(value) > 1 / _LARGEST_NUMBER else 0.0  # Underflow is an error there.
    if kind is str:
        return value.replace("\0", "\N{REPLACEMENT CHARACTER}")  # A label may hold one.
    if kind is dict:
        return {_storable(key): _storable(item) for key, item in value.items()}
    if kind in (list, tuple):
        return [_storable(item) for item in value]
    return value.astimezone(UTC) if kind is datetime else value
