"""Where a summary's audio came from, which decides how it counts towards the trend."""

from typing import Literal

from msgspec import Struct

from voxgauge.messages import Basis, Summary
from voxgauge.system.clock import ClockSetting

NotCounted = Literal["unverified", "forgotten_session"]
# The speaker check passes some of a stranger's speech. Hours of television would outweigh the user.
_LEAST_OWN_TO_OTHERS = 0.5


class Origin(Struct, frozen=True, kw_only=True):
    microphone: str  # Each name has its own baseline.
    recording: str | None = None  # Names a file or a pipe. None for a live microphone.
    # False for a recording with no stated time: it may seem to overlap another, and does not.
    dated: bool = True
    day_only: bool = False  # Nor does one with only a date.
    doubtful_clock: ClockSetting | None = None  # What dated it, if NTP had not confirmed that.

    @property
    def timed(self) -> bool:
        return self.dated and not self.day_only

    @property
    def undated_recording(self) -> str | None:
        """What a dated file was named if it was once imported without its date."""
        content, _, stated = (self.recording or "").partition("/")
        return f"{content}/None" if stated and self.dated else None


def basis_of(summary: Summary, *, recorded: bool) -> Basis | NotCounted:
    """The trend that a summary belongs to, or why it belongs to none."""
    if recorded or (summary.kind == "session" and not summary.timed_out):
        return "practice"
    others_s = summary.unscored_s.get("other_speaker", 0)
    own_s = summary.speech_s + sum(summary.unscored_s.values()) - others_s
    if summary.speaker == "enrolled" and own_s >= _LEAST_OWN_TO_OTHERS * others_s:
        return "everyday"
    # A session that nobody ended went on to hear whoever was in the room.
    return "forgotten_session" if summary.timed_out else "unverified"
