"""Where a summary's audio came from, which decides how it counts towards the trend."""

from datetime import datetime
from typing import Literal, get_args

from msgspec import Struct

from voxgauge.messages import Basis, Summary
from voxgauge.system.clock import ClockSetting

# Why a summary is kept but left out of every trend.
NotCounted = Literal["unverified", "forgotten_session", "unfamiliar_voice"]
UNFAMILIAR: NotCounted = "unfamiliar_voice"  # Until another day confirms it: see unfamiliar.py.
COUNTED: tuple[Basis, ...] = get_args(Basis)
# The reasons under which a summary holds speech that may not be the user's.
OTHER_VOICES = ("other_speaker", "two_voices")
# The speaker check lets some of other people's speech through. So a minute counts only if the user
# spoke at least half as long as others did; otherwise what passed is probably such mistakes.
_LEAST_OWN_TO_OTHERS = 0.5


class Origin(Struct, frozen=True, kw_only=True):
    microphone: str  # Each name has its own baseline.
    # A digest of a file or a pipe, to recognise it if it comes again. None for a microphone.
    recording: str | None = None
    # A digest of the decoded audio. Set only when the summaries cover the whole recording.
    samples: str | None = None
    name: str | None = None  # The file's name.
    began: datetime | None = None  # The time of the recording's first sample.
    dated: bool = True  # False if nobody said when it was recorded, so that `began` is a guess.
    day_only: bool = False  # Only the date was given, and `began` is that day's midnight.
    # Set if NTP had not confirmed the clock, so that the date can be corrected after a jump.
    doubtful_clock: ClockSetting | None = None

    @property
    def timed(self) -> bool:
        """Whether the time of day is real. Only then can an overlap mean the same speech."""
        return self.dated and not self.day_only


def own_seconds(summary: Summary) -> float:
    """All of the user's voice in a summary, scored or not."""
    unscored = summary.unscored_s.items()
    return summary.speech_s + sum(s for reason, s in unscored if reason not in OTHER_VOICES)


def basis_of(summary: Summary, *, recorded: bool) -> Basis | NotCounted:
    """The trend that a summary belongs to, or why it belongs to none."""
    if recorded or (summary.kind == "session" and not summary.timed_out):
        return "practice"
    others_s = summary.unscored_s.get("other_speaker", 0)
    if summary.speaker == "enrolled" and own_seconds(summary) >= _LEAST_OWN_TO_OTHERS * others_s:
        return "everyday"
    # A session that nobody ended went on to hear whoever was in the room.
    return "forgotten_session" if summary.timed_out else "unverified"
