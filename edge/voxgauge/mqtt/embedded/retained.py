"""The embedded broker's retained messages."""

from collections.abc import Iterator

from paho.mqtt.client import topic_matches_sub

from voxgauge.mqtt.embedded.packets import Publication

MOST_TOPICS, MOST_BYTES = 1000, 1 << 20
_OUR_TOPICS = ("voxgauge/", "homeassistant/")


class Retained:
    """Other programs' topics have limits of their own, so that they cannot crowd ours out."""

    def __init__(self) -> None:
        self._ours: dict[str, Publication] = {}
        self._others: dict[str, Publication] = {}

    def keep(self, message: Publication) -> bool:
        """False if there is no room. The topic's earlier message is out of date either way."""
        shelf = self._ours if message.topic.startswith(_OUR_TOPICS) else self._others
        shelf.pop(message.topic, None)
        if not message.payload:
            return True
        used = sum(each.size for each in shelf.values())
        if room := len(shelf) < MOST_TOPICS and used + message.size <= MOST_BYTES:
            shelf[message.topic] = message
        return room

    def matching(self, topic_filter: str) -> Iterator[Publication]:
        for shelf in (self._ours, self._others):
            yield from (
                each for each in shelf.values() if topic_matches_sub(topic_filter, each.topic)
            )
