"""Puts each message on its topic with its delivery, and empties the outbox."""

import time
from collections.abc import Mapping

from voxgauge.messages import Health, Message, Score, SessionState, Setup, Trend, Unscored, encode
from voxgauge.mqtt.link import Link
from voxgauge.store import Store

_RETAINED_TOPICS = {Trend: "trend", SessionState: "session", Setup: "setup", Health: "health"}
# Few enough that a live score never waits long behind a backlog.
_SUMMARIES_IN_FLIGHT = 16
_RESEND_SHARE = 0.1  # Of the loop's time, however often `resend` is asked for.


class Publisher:
    """`announcements` are retained payloads by full topic, sent again with the retained state."""

    def __init__(
        self,
        link: Link,
        store: Store,
        *,
        device: str,
        patient: bool = False,
        announcements: Mapping[str, bytes] | None = None,
    ) -> None:
        self._link, self._store, self._device, self._patient = link, store, device, patient
        self._retained: dict[str, bytes] = dict(announcements or {})
        self._unsent = set(self._retained)
        self._restarts = link.connections, link.births
        self._in_flight: dict[int, int] = {}  # From message id to seq.
        self._delivered: set[int] = set()  # Acknowledged, but still in the outbox on disk.
        self._outbox_changed = True
        self._resend_from: int | None = None
        self._resend_at = 0.0

    @property
    def idle(self) -> bool:
        """Whether the broker has everything in the outbox."""
        return not (self._in_flight or self._outbox_changed) and self._resend_from is None

    def publish(self, message: Message) -> None:
        """For everything but summaries, which go through the store."""
        payload = encode(message, self._device)
        if isinstance(message, Score):
            self._link.send_once(f"score/{message.model}", payload, patient=self._patient)
        elif isinstance(message, Unscored):
            self._link.send_once("unscored", payload, patient=self._patient)
        else:
            topic = self._link.topic(_RETAINED_TOPICS[type(message)])
            self._retained[topic] = payload
            self._send_retained(topic)

    def outbox_changed(self, *, again_from_seq: int | None = None) -> None:
        """From `again_from_seq` on, acknowledgements of what was sent earlier do not count."""
        self._outbox_changed = True
        if (first := again_from_seq) is not None:
            self._in_flight = {key: seq for key, seq in self._in_flight.items() if seq < first}
            self._delivered = {seq for seq in self._delivered if seq < first}

    def resend(self, from_seq: int) -> None:
        if self._resend_from is None or from_seq < self._resend_from:
            self._resend_from = from_seq

    def republish(self) -> None:
        """Send the retained state that the broker may lack. It is cheap when there is none."""
        link = self._link
        if (restarts := (link.connections, link.births)) != self._restarts:
            # The broker or a consumer may have restarted, and lost what it knew.
            self._restarts = restarts
            self._unsent.update(self._retained)
        if self._unsent and link.connected:
            for topic in [topic for topic in self._retained if topic in self._unsent]:
                self._send_retained(topic)

    def drain(self) -> None:
        """Move the outbox along. If the store raises, it can be called again."""
        link = self._link
        if self._resend_from is not None and (began := time.monotonic()) >= self._resend_at:
            self._store.requeue(self._resend_from)
            self.outbox_changed(again_from_seq=self._resend_from)
            self._resend_from = None
            self._resend_at = began + (time.monotonic() - began) / _RESEND_SHARE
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
            if self._outbox_changed:
                self._send_batch()

    def _send_batch(self) -> None:
        batch = self._store.outbox(_SUMMARIES_IN_FLIGHT if self._link.connected else 1)
        self._outbox_changed = self._link.watching = bool(batch)
        for summary in batch:
            topic = self._link.topic(f"summary/{summary.model}")
            message_id = self._link.send(topic, encode(summary, self._device))
            if message_id is None:
                break
            self._in_flight[message_id] = summary.seq

    def _send_retained(self, topic: str) -> None:
        if self._link.send(topic, self._retained[topic], retain=True) is None:
            self._unsent.add(topic)
        else:
            self._unsent.discard(topic)
