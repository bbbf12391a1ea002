"""Where a summary's audio came from, which decides how it counts towards the trend."""

from typing import Literal

from msgspec import Struct

from voxgauge.messages import Basis, Summary

NotCounted = Literal["unverified", "forgotten_session"]


class Origin(Struct, frozen=True, kw_only=True):
    microphone: str  # Each name has its own baseline.
    recording: str | None = None  # Names a file or a pipe. None for a live microphone.
    # False for a recording with no stated time: it may seem to overlap another, and does not.
    dated: bool = True


def basis_of(summary: Summary, *, recorded: bool) -> Basis | NotCounted:
    """The trend that a summary belongs to, or why it belongs to none."""
    if recorded or (summary.kind == "session" and not summary.timed_out):
        return "practice"
    # A session that nobody ended went on to hear whoever was in the room.
    if summary.speaker == "enrolled":
        return "everyday"
    return "forgotten_session" if summary.timed_out else "unverified"
