"""The description of a feature front end, as a bundle's `model.yaml` states it."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

SAMPLE_RATE = 16_000
# The speech gate decides for each step, and every hop is a whole number of them.
STEP_SAMPLES = 1024

Floats = NDArray[np.float32]
_Samples = Annotated[int, Meta(ge=16, le=8192)]


class FrontEnd(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Log-mel or MFCC parameters. The defaults are those of the gate, `cnn` and `lstm`."""

    frame_samples: _Samples = 1024
    hop_samples: _Samples = 256
    fft_samples: _Samples = 1024
    window: Literal["hann", "rectangular"] = "hann"
    preemphasis: Annotated[float, Meta(ge=0, le=1)] = 0.97
    # `htk` is the filter bank of python_speech_features, `slaney` that of Whisper.
    filters: Literal["htk", "slaney"] = "htk"
    bands: Annotated[int, Meta(ge=1, le=512)] = 128
    # Every microphone and every 8 kHz file carries this band, so none of them becomes a cue.
    low_hz: float = 200.0
    high_hz: float = 3800.0
    # Map this many dB under a decaying peak to -1..1, which removes gain. None keeps natural logs.
    range_db: Annotated[float, Meta(gt=0)] | None = 55.0
    # MFCCs to keep; None gives log-mel.
    cepstra: Annotated[int, Meta(ge=1)] | None = None
    lifter: Annotated[int, Meta(ge=0)] = 0
    energy_as_c0: bool = False

    def __post_init__(self) -> None:
        if not self.hop_samples <= self.frame_samples <= self.fft_samples:
            raise ValueError("a front end needs hop_samples <= frame_samples <= fft_samples")
        if not 0 <= self.low_hz < self.high_hz <= SAMPLE_RATE / 2:
            raise ValueError(f"a front end needs 0 <= low_hz < high_hz <= {SAMPLE_RATE // 2}")
        if self.width > self.bands:
            raise ValueError(f"{self.cepstra} cepstra need at least as many bands")

    @property
    def width(self) -> int:
        """Values in one frame."""
        return self.cepstra or self.bands
