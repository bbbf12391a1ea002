"""The receiver that puts each message on its topic, and keeps the retained ones up to date."""

import threading
from collections.abc import Mapping

from voxgauge.messages import TOPICS, Cleared, Message, encode, topic_of
from voxgauge.mqtt.link import Link


class Publisher:
    """`announcements` are retained payloads by full topic, sent again with the retained state.

    A `patient` one, for a recording, slows its caller to the network's pace.
    """

    def __init__(
        self,
        link: Link,
        *,
        device: str,
        patient: bool = False,
        announcements: Mapping[str, bytes] | None = None,
    ) -> None:
        self._link, self._device, self._patient = link, device, patient
        self._retained: dict[str, bytes] = dict(announcements or {})
        self._unsent = dict(self._retained)
        self._lock = threading.Lock()
        link.on_restart = self._republish

    def receive(self, message: Message | Cleared) -> None:
        link = self._link
        if isinstance(message, Cleared):
            self._retain(link.topic(message.leaf), b"")
        # What waits in the outbox is sent from there.
        elif (topic := TOPICS.get(type(message))) and topic.delivery != "outbox":
            name, payload = link.topic(topic_of(message)), encode(message, self._device)
            if topic.delivery == "live":
                link.send_once(name, payload, patient=self._patient)
            elif topic.delivery == "answer":
                link.send(name, payload)
            else:
                self._retain(name, payload)

    def _retain(self, topic: str, payload: bytes) -> None:
        with self._lock:
            self._unsent[topic] = self._retained[topic] = payload
            self._send_unsent()

    def _republish(self) -> None:
        """The broker or a consumer may have restarted, and lost what it knew."""
        with self._lock:
            self._unsent = dict(self._retained)
            self._send_unsent()

    def _send_unsent(self) -> None:
        for topic, payload in list(self._unsent.items()):
            if self._link.send(topic, payload, retain=True) is None:
                return
            del self._unsent[topic]
            if not payload:  # Subscribers need to be told only once.
                del self._retained[topic]
