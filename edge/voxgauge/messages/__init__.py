"""What goes over MQTT. `messages.schema.json` is generated from these classes."""

from voxgauge.messages.base import Message, Points, encode, rounded
from voxgauge.messages.commands import (
    LONGEST_SESSION_S,
    Action,
    Command,
    CommandId,
    Malformed,
    parse_command,
)
from voxgauge.messages.history import (
    Day,
    ListedSession,
    Practice,
    ReferenceList,
    SessionList,
    TaskDay,
)
from voxgauge.messages.removal import Removal
from voxgauge.messages.scores import (
    Ending,
    Interruption,
    LatestSummary,
    Measured,
    Rated,
    Score,
    SessionResult,
    Summary,
    Unscored,
    Voice,
)
from voxgauge.messages.state import Health, InputLevel, SessionState, Setup, SetupState, SetupTask
from voxgauge.messages.topics import TOPICS, Cleared, Topic, retained_leaves, topic_of
from voxgauge.messages.trend import Basis, Direction, Trend

__all__ = [
    "LONGEST_SESSION_S",
    "TOPICS",
    "Action",
    "Basis",
    "Cleared",
    "Command",
    "CommandId",
    "Day",
    "Direction",
    "Ending",
    "Health",
    "InputLevel",
    "Interruption",
    "LatestSummary",
    "ListedSession",
    "Malformed",
    "Measured",
    "Message",
    "Points",
    "Practice",
    "Rated",
    "ReferenceList",
    "Removal",
    "Score",
    "SessionList",
    "SessionResult",
    "SessionState",
    "Setup",
    "SetupState",
    "SetupTask",
    "Summary",
    "TaskDay",
    "Topic",
    "Trend",
    "Unscored",
    "Voice",
    "encode",
    "parse_command",
    "retained_leaves",
    "rounded",
    "topic_of",
]
