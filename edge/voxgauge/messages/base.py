"""What every message has, and how it is encoded."""

from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

Points = Annotated[float, Meta(ge=0, le=100)]


class Message(Struct, frozen=True, kw_only=True):
    schema: Literal[1] = 1
    device: str = ""  # Filled in when the message is published.
    time: Annotated[datetime, Meta(tz=True)]


def encode(message: Message, device: str | None) -> bytes:
    """As it is published."""
    return msgspec.json.encode(rounded(msgspec.to_builtins(message)) | {"device": device})


def rounded(value: Any) -> Any:
    """Plain data with its floats cut to three decimals, which is past any measure's precision."""
    if isinstance(value, float):
        return round(value, 3)
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [rounded(item) for item in value]
    return value
