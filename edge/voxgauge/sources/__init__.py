"""Where the monitor's audio comes from. A new source is one class that fits `Source`."""

from datetime import datetime
from typing import Literal, Protocol

import numpy as np
from msgspec import Struct

from voxgauge.errors import AudioError
from voxgauge.system.clock import WallClock

MicrophoneState = Literal["listening", "silent", "stalled", "busy", "missing", "unused"]


class Block(Struct, frozen=True):
    samples: np.ndarray  # (frames, channels), and may have no frames.
    sample_rate: float
    gap_s: float = 0.0  # Time without audio just before these samples.


class SourceHealth(Struct, frozen=True, kw_only=True):
    microphone: MicrophoneState = "unused"
    lag_s: float = 0.0  # How long the last block waited to be read.
    dropped_s: float = 0.0  # Audio lost to overflows or skipped to catch up, since the start.


class Source(Protocol):
    name: str  # The microphone's name, `file` or `pipe`.
    former_names: tuple[str, ...]  # Under which earlier releases kept its history.
    recording_id: str  # The same only for the same recording.
    live: bool  # A live source hears whoever is in the room, and mute applies to it.
    clock: WallClock  # It dates audio that has no stated time. The reader polls it.

    def read(self, wanted_s: float) -> Block | None:
        """Sleep until about `wanted_s` of audio is there, and return it. None means the end.

        It returns what there is, even nothing, as soon as its Wakeup is set.
        """

    def follow_closely(self, wanted: bool) -> None:
        """Whether to hand audio over ten times a second, even if that costs more."""

    def time_at(self, offset_s: float) -> datetime:
        """When the audio at this position was spoken, in UTC."""

    def health(self) -> SourceHealth: ...


def pick_channel(samples: np.ndarray, channel: int | None) -> np.ndarray:
    """One channel, counted from 1, or all of them."""
    if channel is None:
        return samples
    if not 1 <= channel <= samples.shape[1]:
        raise AudioError(f"there is no channel {channel}: the audio has {samples.shape[1]}")
    return samples[:, channel - 1 : channel]
