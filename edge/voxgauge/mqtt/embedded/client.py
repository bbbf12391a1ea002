"""The broker's record of one connection: what it asked for, and what is on its way to it."""

from asyncio import StreamWriter
from collections import deque
from itertools import count

from msgspec import Struct
from paho.mqtt.packettypes import PacketTypes

from voxgauge.mqtt.embedded.packets import (
    Packet,
    Publication,
    Reason,
    Refusal,
    encode,
    encode_properties,
    encode_publish,
)

MOST_BACKLOG_BYTES = 4 << 20
_MOST_PACKET_ID = 65_535
_V5 = 5
# MQTT 3's few codes. For anything else it can only say that the server is unavailable.
_V3_CODES = {Reason.UNSUPPORTED_VERSION: 1, Reason.BAD_LOGIN: 4}
_V3_UNAVAILABLE = 3


class Subscription(Struct, frozen=True):
    qos: int
    not_own: bool  # It does not want what it published itself.
    retain_as_published: bool
    ids: tuple[int, ...]


class Client:
    def __init__(self, writer: StreamWriter) -> None:
        self._writer = writer
        self.host: str = (writer.get_extra_info("peername") or ["?"])[0]
        self.version = 0  # Until it has stated one.
        self.id, self.admitted = "", False
        self.keepalive_s = 0
        self.will: Publication | None = None
        self.subscriptions: dict[str, Subscription] = {}
        self.unreleased: set[int] = set()  # Its QoS 2 messages that were already passed on.
        self._receive_maximum, self._largest_packet = _MOST_PACKET_ID, 1 << 28
        self._counter, self._unacknowledged = count(), 0
        self._waiting: deque[tuple[int, bytes]] = deque()
        self._waiting_bytes = 0

    @property
    def v5(self) -> bool:
        return self.version == _V5

    @property
    def backlog_bytes(self) -> int:
        return self._waiting_bytes + self._writer.transport.get_write_buffer_size()

    def introduce(self, connect: Packet) -> tuple[str | None, bytes]:
        """Takes in its CONNECT, and returns the username and password."""
        name, self.version = connect.text(), connect.number(1)
        if (name, self.version) not in (("MQIsdp", 3), ("MQTT", 4), ("MQTT", _V5)):
            raise Refusal(Reason.UNSUPPORTED_VERSION, "speaks neither MQTT 3.1.1 nor 5")
        flags, self.keepalive_s = connect.number(1), connect.number()
        if self.v5:
            wishes = connect.properties(PacketTypes.CONNECT)
            if hasattr(wishes, "AuthenticationMethod"):
                raise Refusal(Reason.BAD_AUTHENTICATION_METHOD, "wants more than a password login")
            self._receive_maximum = getattr(wishes, "ReceiveMaximum", self._receive_maximum)
            self._largest_packet = getattr(wishes, "MaximumPacketSize", self._largest_packet)
        self.id = connect.text()
        if flags & 0x04:
            if self.v5:
                connect.properties(PacketTypes.WILLMESSAGE)
            topic, payload = connect.topic(), connect.data()
            self.will = Publication(topic, payload, flags >> 3 & 3, bool(flags & 0x20))
        return connect.text() if flags & 0x80 else None, connect.data() if flags & 0x40 else b""

    def answer(self, kind: int, *fields: bytes) -> None:
        self._write(encode(kind, *fields))

    def deliver(self, message: Publication, subscription_ids: tuple[int, ...]) -> None:
        packet_id = next(self._counter) % _MOST_PACKET_ID + 1 if message.qos else 0
        data = encode_publish(message, packet_id, v5=self.v5, subscription_ids=subscription_ids)
        if len(data) <= self._largest_packet:
            self._waiting.append((message.qos, data))
            self._waiting_bytes += len(data)
            self._send_waiting()

    def acknowledged(self) -> None:
        self._unacknowledged = max(self._unacknowledged - 1, 0)
        self._send_waiting()

    def dismiss(self, refusal: Refusal) -> None:
        """Gives the reason, as far as its version of MQTT has a way to, and hangs up."""
        if self.v5:
            kind = PacketTypes.DISCONNECT if self.admitted else PacketTypes.CONNACK
            why = encode_properties(kind, ReasonString=f"the client {refusal}")
            self.answer(kind, b"" if self.admitted else b"\0", bytes([refusal.reason]), why)
        elif self.version and not self.admitted:
            code = _V3_CODES.get(refusal.reason, _V3_UNAVAILABLE)
            self.answer(PacketTypes.CONNACK, bytes([0, code]))
        self.hang_up()

    def hang_up(self) -> None:
        """What the kernel has taken still goes out. Waiting for more could take for ever."""
        self.subscriptions.clear()
        self._writer.transport.abort()

    def _send_waiting(self) -> None:
        while self._waiting and self._unacknowledged < self._receive_maximum:
            qos, data = self._waiting.popleft()
            self._waiting_bytes -= len(data)
            self._unacknowledged += qos
            self._write(data)

    def _write(self, data: bytes) -> None:
        if not self._writer.is_closing():
            self._writer.write(data)
