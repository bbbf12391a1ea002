"""What goes over MQTT. `messages.schema.json` is generated from these classes."""

from voxgauge.messages.base import Message, Points, encode, rounded
from voxgauge.messages.commands import LONGEST_SESSION_S, Action, Command, CommandId
from voxgauge.messages.scores import Measured, Rated, Score, Summary, Unscored
from voxgauge.messages.state import Health, SessionState, Setup, SetupState, SetupTask
from voxgauge.messages.trend import Basis, Direction, Trend

__all__ = [
    "LONGEST_SESSION_S",
    "Action",
    "Basis",
    "Command",
    "CommandId",
    "Direction",
    "Health",
    "Measured",
    "Message",
    "Points",
    "Rated",
    "Score",
    "SessionState",
    "Setup",
    "SetupState",
    "SetupTask",
    "Summary",
    "Trend",
    "Unscored",
    "encode",
    "rounded",
]
