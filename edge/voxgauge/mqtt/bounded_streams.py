"""Keeps a client of the embedded broker from using up the monitor's memory. amqtt has no limits."""

import asyncio
import io

from amqtt.adapters import StreamReaderAdapter, StreamWriterAdapter

from voxgauge.mqtt.client import LARGEST_PACKET_BYTES

_STUCK_S = 10.0


class TruncatingReader(StreamReaderAdapter):
    """Cuts a packet short. Hanging up would make its sender repeat it for ever."""

    def __init__(self, reader: asyncio.StreamReader) -> None:
        super().__init__(reader)
        self._packet = io.BytesIO()

    async def read(self, n: int = -1) -> bytes:
        if data := self._packet.read(n):
            return data
        if n:
            self._packet = io.BytesIO(await self._next_packet())
        return self._packet.read(n)

    async def _next_packet(self) -> bytes:
        read = self._reader.readexactly
        kind, length = await read(1), 0
        for shift in (0, 7, 14, 21):
            (digit,) = await read(1)
            length |= (digit & 127) << shift
            if digit < 128:
                break
        body = await read(min(length, LARGEST_PACKET_BYTES))
        for left in range(length - len(body), 0, -LARGEST_PACKET_BYTES):
            await read(min(left, LARGEST_PACKET_BYTES))
        return kind + _remaining_length(len(body)) + body


class ImpatientWriter(StreamWriterAdapter):
    """Hangs up on a subscriber that has stopped reading, whose messages would pile up."""

    async def drain(self) -> None:
        try:
            async with asyncio.timeout(_STUCK_S):
                await super().drain()
        except TimeoutError:
            self._writer.transport.abort()


def _remaining_length(length: int) -> bytes:
    more, digit = divmod(length, 128)
    return bytes([digit | 128]) + _remaining_length(more) if more else bytes([digit])
