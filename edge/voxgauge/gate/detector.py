"""Finds speech in the last two seconds, with a small network on the shared log-mel frames."""

import math
from functools import cache

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from voxgauge.features import STEP_SAMPLES, Floats, FrontEnd
from voxgauge.features.recent_rows import RecentRows
from voxgauge.models.bundle import SHIPPED, read_spec
from voxgauge.models.known_answer import load_verified
from voxgauge.models.spec import FORMAT, NetworkFile

WINDOW_STEPS = 32
WINDOW_SAMPLES = WINDOW_STEPS * STEP_SAMPLES
FRONT_END = FrontEnd()
WINDOW_FRAMES = WINDOW_SAMPLES // FRONT_END.hop_samples
GATE_FILE = "gate.yaml"
# The network gives SNR in this unit, so that one tolerance fits all its outputs.
SNR_UNIT_DB = 20.0
_FOLDER = SHIPPED / "gate"
# Speech with more of its samples near the peak than this has had its tops cut off.
_NEAR_PEAK = 0.7
_CLIPPED_SHARE = 0.27


class GateSpec(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: int = FORMAT
    network: NetworkFile


class Speech(Struct, frozen=True, kw_only=True):
    """The speech in one window."""

    steps: NDArray[np.bool_]  # For each 64 ms, oldest first.
    presence: float  # How sure the network is that the window holds speech at all.
    level_dbfs: float
    snr_db: float
    clipped: bool


class SpeechDetector:
    def __init__(self) -> None:
        self._network = load_verified(_FOLDER, _gate_spec().network, FRONT_END)
        self.reset()

    def reset(self) -> None:
        self._frames = RecentRows(np.full((WINDOW_FRAMES, FRONT_END.width), -1, np.float32))
        self._samples = RecentRows(np.zeros(WINDOW_SAMPLES, np.float32))

    def append(self, samples: Floats, frames: Floats) -> None:
        self._samples.append(samples)
        self._frames.append(frames)

    def detect(self, least_presence: float) -> Speech | None:
        """The speech in the window that ends at the newest sample, if there is any."""
        outputs = self._network.step(self._frames.last(WINDOW_FRAMES))
        presence = float(outputs["presence"][0])
        if presence < least_presence:
            return None
        steps = outputs["speech"] > 0.5
        spoken = self._samples.last(WINDOW_SAMPLES).reshape(WINDOW_STEPS, STEP_SAMPLES)[steps]
        power = np.square(spoken, out=spoken)
        peak = float(power.max(initial=0))
        if not peak:
            return None
        mean, near_peak = float(power.sum()) / power.size, peak * _NEAR_PEAK**2
        return Speech(
            steps=steps,
            presence=presence,
            level_dbfs=10 * math.log10(mean or peak),
            snr_db=float(outputs["snr"][0]) * SNR_UNIT_DB,
            # That many loud samples would raise the mean, so most speech need not be counted.
            clipped=mean > _CLIPPED_SHARE * near_peak
            and int(np.count_nonzero(power > near_peak)) > _CLIPPED_SHARE * power.size,
        )


@cache
def _gate_spec() -> GateSpec:
    return read_spec(_FOLDER / GATE_FILE, GateSpec)
