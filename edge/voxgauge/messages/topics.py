"""The topic of each message below `voxgauge/<id>/`, and how it is delivered."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct

from voxgauge.messages.base import Message
from voxgauge.messages.history import Day, Practice, ReferenceList, SessionList
from voxgauge.messages.removal import Removal
from voxgauge.messages.scores import LatestSummary, Score, SessionResult, Summary, Unscored, Voice
from voxgauge.messages.state import Health, SessionState, Setup
from voxgauge.messages.trend import Trend


class Topic(NamedTuple):
    name: str
    # `live` is QoS 0. The others are QoS 1, and `outbox` also waits on disk through an outage.
    delivery: Literal["live", "answer", "retained", "outbox"]
    per_model: bool = False

    def leaf(self, model: str | None) -> str:
        return f"{self.name}/{model}" if self.per_model else self.name


TOPICS: dict[type[Message], Topic] = {
    Score: Topic("score", "live", per_model=True),
    Unscored: Topic("unscored", "live"),
    Voice: Topic("voice", "live"),
    Summary: Topic("summary", "outbox", per_model=True),
    Removal: Topic("removed", "outbox"),
    SessionResult: Topic("result", "retained", per_model=True),
    LatestSummary: Topic("latest", "retained", per_model=True),
    Day: Topic("day", "retained"),
    Practice: Topic("practice", "retained"),
    Trend: Topic("trend", "retained"),
    SessionState: Topic("session", "retained"),
    SessionList: Topic("sessions", "answer"),
    ReferenceList: Topic("references", "answer"),
    Setup: Topic("setup", "retained"),
    Health: Topic("health", "retained"),
}


class Cleared(Struct, frozen=True):
    """A retained message that is no longer true, and has no successor."""

    leaf: str


def topic_of(message: Message) -> str:
    return TOPICS[type(message)].leaf(getattr(message, "model", None))


def retained_leaves(models: Iterable[str]) -> list[str]:
    """Every topic on which a monitor with these models may have left something."""
    retained = [topic for topic in TOPICS.values() if topic.delivery == "retained"]
    leaves = [topic.leaf(model) for model in models for topic in retained if topic.per_model]
    return ["status", *(topic.name for topic in retained if not topic.per_model), *leaves]
