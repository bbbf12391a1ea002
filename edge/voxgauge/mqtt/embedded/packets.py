"""The packets that a broker reads and writes, in MQTT 3.1.1 and 5."""

import re
from asyncio import StreamReader
from enum import IntEnum

from msgspec import Struct
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties, VariableByteIntegers

LARGEST_PACKET_BYTES = 256 << 10  # Far above any of our messages.
_LONGEST_TOPIC = 512
_FILTER = re.compile(r"(([^/+#\0]*|\+)/)*([^/+#\0]*|\+|#)")
_SUBSCRIPTION_IDENTIFIER = b"\x0b"
_PASSED_ON = (
    "PayloadFormatIndicator",
    "ContentType",
    "ResponseTopic",
    "CorrelationData",
    "UserProperty",
)


class Reason(IntEnum):
    """MQTT 5's codes."""

    MALFORMED = 0x81
    UNSUPPORTED_VERSION = 0x84
    BAD_LOGIN = 0x86
    SHUTTING_DOWN = 0x8B
    BAD_AUTHENTICATION_METHOD = 0x8C
    SILENT = 0x8D
    TAKEN_OVER = 0x8E
    BAD_FILTER = 0x8F
    BAD_TOPIC = 0x90
    OVER_QUOTA = 0x97
    NO_SHARED_SUBSCRIPTIONS = 0x9E


class Refusal(Exception):
    """Ends a client's connection. The text completes "the client ..."."""

    def __init__(self, reason: Reason, text: str) -> None:
        super().__init__(text)
        self.reason = reason


class Publication(Struct, frozen=True):
    topic: str
    payload: bytes
    qos: int
    retain: bool
    properties: bytes = b""  # As MQTT 5 encodes them.

    @property
    def size(self) -> int:
        return len(self.topic) + len(self.payload) + len(self.properties)


class Packet:
    """Its fields are taken from the front, one after another."""

    def __init__(self, first_byte: int, body: bytes, *, cut_short: bool = False) -> None:
        self.kind, self.flags = divmod(first_byte, 16)
        self.cut_short = cut_short
        self._body, self._position = body, 0

    @property
    def left(self) -> int:
        return len(self._body) - self._position

    def take(self, count: int) -> bytes:
        if count > self.left:
            raise Refusal(Reason.MALFORMED, "sent a packet that ends too soon")
        self._position += count
        return self._body[self._position - count : self._position]

    def number(self, size: int = 2) -> int:
        return int.from_bytes(self.take(size))

    def data(self) -> bytes:
        return self.take(self.number())

    def text(self) -> str:
        try:
            return self.data().decode()
        except UnicodeDecodeError as error:
            raise Refusal(Reason.MALFORMED, "sent text that is not UTF-8") from error

    def topic(self) -> str:
        topic = self.text()
        if not 0 < len(topic) <= _LONGEST_TOPIC or {"+", "#", "\0"} & set(topic):
            raise Refusal(Reason.BAD_TOPIC, f"published to {topic[:80]!r}, which is no topic")
        return topic

    def properties(self, kind: int) -> Properties:
        try:
            found, size = Properties(kind).unpack(self._body[self._position :])
        except Exception as error:  # paho raises whatever its parsing runs into.
            raise Refusal(Reason.MALFORMED, "sent properties that cannot be read") from error
        self.take(size)
        return found


async def read_packet(first_byte: int, reader: StreamReader) -> Packet:
    """What is past the limit is dropped. A hang-up would only make its sender repeat it."""
    length = 0
    for shift in (0, 7, 14, 21):
        (digit,) = await reader.readexactly(1)
        length |= (digit & 127) << shift
        if digit < 128:
            break
    else:
        raise Refusal(Reason.MALFORMED, "sent a packet with no valid length")
    body = await reader.readexactly(min(length, LARGEST_PACKET_BYTES))
    for left in range(length - len(body), 0, -LARGEST_PACKET_BYTES):
        await reader.readexactly(min(left, LARGEST_PACKET_BYTES))
    return Packet(first_byte, body, cut_short=length > len(body))


def valid_filter(text: str) -> bool:
    return 0 < len(text) <= _LONGEST_TOPIC and bool(_FILTER.fullmatch(text))


def encode(kind: int, *fields: bytes, flags: int = 0) -> bytes:
    return bytes([kind << 4 | flags]) + _counted(b"".join(fields))


def encode_properties(kind: int, **values: object) -> bytes:
    properties = Properties(kind)
    for name, value in values.items():
        setattr(properties, name, value)
    return bytes(properties.pack())


def to_pass_on(properties: Properties) -> bytes:
    """Those that describe the message rather than the connection."""
    kept = Properties(PacketTypes.PUBLISH)
    for name in _PASSED_ON:
        if hasattr(properties, name):
            setattr(kept, name, getattr(properties, name))
    packed = kept.pack()
    return bytes(packed[VariableByteIntegers.decode(packed)[1] :])


def encode_publish(
    message: Publication, packet_id: int, *, v5: bool, subscription_ids: tuple[int, ...]
) -> bytes:
    topic = message.topic.encode()
    ids = (_SUBSCRIPTION_IDENTIFIER + VariableByteIntegers.encode(n) for n in subscription_ids)
    return encode(
        PacketTypes.PUBLISH,
        len(topic).to_bytes(2) + topic,
        packet_id.to_bytes(2) if message.qos else b"",
        _counted(message.properties + b"".join(ids)) if v5 else b"",
        message.payload,
        flags=message.qos << 1 | message.retain,
    )


def _counted(data: bytes) -> bytes:
    return bytes(VariableByteIntegers.encode(len(data)) + data)
