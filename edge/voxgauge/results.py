"""What the pipeline says about one window of audio."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

Reason = Literal["no_speech", "too_short", "too_noisy", "clipped", "other_speaker"]


class Result(Struct, frozen=True, kw_only=True):
    """One model's answer for one window. Either `score` or `reason` is set."""

    model: str
    offset_s: float  # The window's end, from the stream's start.
    score: float | None = None  # 0 to 100, higher is clearer.
    severity: str | None = None
    probabilities: Mapping[str, float] | None = None
    reason: Reason | None = None
    speech_s: float = 0.0  # Speech that no earlier result of this model counted, so it adds up.
    level_dbfs: float | None = None  # Of the window's speech.
    snr_db: float | None = None
