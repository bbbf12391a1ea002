"""Sends the broker what waits in the store's outbox, in order, until it is acknowledged."""

import time
from collections import deque

from voxgauge.messages import encode, topic_of
from voxgauge.mqtt.link import Link
from voxgauge.store import Store

# Few enough that a live score never waits long behind a backlog.
_IN_FLIGHT = 16
_RESEND_SHARE = 0.1  # Of the time, however often `resend` is asked for.


class Outbox:
    """Use it on the recorder's thread, apart from `resend`."""

    def __init__(self, link: Link, store: Store, device: str) -> None:
        self._link, self._store, self._device = link, store, device
        self._in_flight: dict[int, int] = {}  # From message id to seq.
        self._delivered: set[int] = set()  # Acknowledged, but still in the outbox on disk.
        self._changed = True
        self._requests: deque[int] = deque(maxlen=4096)
        self._resend_from: int | None = None
        self._resend_at = 0.0

    @property
    def connected(self) -> bool:
        return self._link.connected

    @property
    def idle(self) -> bool:
        """Whether the broker has everything."""
        return not (self._in_flight or self._changed or self.resending)

    @property
    def resending(self) -> bool:
        """Whether a `resend` waits for its turn."""
        return bool(self._requests) or self._resend_from is not None

    def changed(self, *, again_from_seq: int | None = None) -> None:
        """From `again_from_seq` on, acknowledgements of what was sent earlier do not count."""
        self._changed = True
        if (first := again_from_seq) is not None:
            self._in_flight = {key: seq for key, seq in self._in_flight.items() if seq < first}
            self._delivered = {seq for seq in self._delivered if seq < first}

    def resend(self, from_seq: int) -> None:
        self._requests.append(from_seq)

    def drain(self) -> bool:
        """Whether the outbox on disk changed. If the store raises, it can be called again."""
        link, changed = self._link, self._requeue()
        while link.acknowledged:
            if (seq := self._in_flight.pop(link.acknowledged.popleft(), None)) is not None:
                self._delivered.add(seq)
        # A batch at a time costs one write to disk, and paho itself repeats one that is cut off.
        if not self._in_flight:
            link.watching = False
            link.acknowledged.clear()
            if self._delivered:
                self._store.acknowledge(self._delivered)
                self._delivered.clear()
                changed = True
            if self._changed:
                self._send_batch()
        return changed

    def _requeue(self) -> bool:
        while self._requests:
            seq = self._requests.popleft()
            self._resend_from = seq if self._resend_from is None else min(seq, self._resend_from)
        if self._resend_from is None or (began := time.monotonic()) < self._resend_at:
            return False
        self._store.requeue(self._resend_from)
        self.changed(again_from_seq=self._resend_from)
        self._resend_from = None
        self._resend_at = began + (time.monotonic() - began) / _RESEND_SHARE
        return True

    def _send_batch(self) -> None:
        link = self._link
        batch = self._store.outbox(_IN_FLIGHT if link.connected else 1)
        self._changed = link.watching = bool(batch)
        for message in batch:
            message_id = link.send(link.topic(topic_of(message)), encode(message, self._device))
            if message_id is None:
                break
            self._in_flight[message_id] = message.seq
