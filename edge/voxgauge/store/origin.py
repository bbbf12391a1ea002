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
# The speaker check mistakes some of a stranger's speech for the user's. In a minute that is mostly
# other voices, such as television, what passed the check is probably those mistakes.
_LEAST_OWN_TO_OTHERS = 0.5


class Origin(Struct, frozen=True, kw_only=True):
    microphone: str  # Each name has its own baseline.
    # Identifies the audio of a file or a pipe, such as by its digest. None for a live microphone.
    recording: str | None = None
    # A digest of the decoded audio. With it, the summaries are those of the whole recording.
    samples: str | None = None
    name: str | None = None  # The file's name.
    began: datetime | None = None  # The time of the recording's first sample.
    dated: bool = True  # False if nobody said when it was recorded, so that `began` is a guess.
    day_only: bool = False  # Only the date was given, and `began` is that day's midnight.
    # The setting of the clock that dated it, if NTP had not confirmed that setting.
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
