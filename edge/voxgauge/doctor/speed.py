"""Measures what scoring costs on this board."""

import time
from collections.abc import Sequence

import numpy as np
import soundfile
import soxr
from msgspec import Struct

from voxgauge.demo import RECORDING
from voxgauge.models.backend import CPU, Backend
from voxgauge.scoring.scorer import Scorer
from voxgauge.system.process import peak_memory_mb

# The microphone, the dashboard and a warm board's lower clock need their share too.
_SAFE_MARGIN = 2.0


class Speed(Struct, frozen=True, kw_only=True):
    models: str
    load_s: float
    cpu_ms_per_s: float  # For each second of audio.
    hop_median_ms: float  # From a hop's samples to its result.
    hop_p99_ms: float
    peak_memory_mb: float  # Of the whole process so far.
    margin: float  # How many times over the work of a slow hop fits into a hop.

    def verdict(self) -> str:
        share = f"{self.cpu_ms_per_s / 10:.1f}% of one core"
        if self.margin < 1:
            return (
                f"This board does not keep up with {self.models}: it takes {share},"
                f" and would have to be {1 / self.margin:.1f} times as fast."
            )
        manner = "only just keeps up" if self.margin < _SAFE_MARGIN else "keeps up"
        return (
            f"This board {manner} with {self.models}: it takes {share},"
            f" and is {self.margin:.{0 if self.margin >= 10 else 1}f} times as fast as it must be."
        )


def measure_speed(
    models: Sequence[str], *, sample_rate: int, audio_s: float, backend: Backend = CPU
) -> Speed:
    """Streams the demo's speech hop by hop through resampling, features, the gate and models."""
    started = time.perf_counter()
    scorer = Scorer(sample_rate, models=models, backend=backend)
    load_s = time.perf_counter() - started
    speech = soxr.resample(*soundfile.read(RECORDING, dtype="float32"), sample_rate)
    hop_s = min(spec.hop_s for spec in scorer.specs.values())
    frames = round(hop_s * sample_rate)
    hops = speech[: len(speech) // frames * frames].reshape(-1, frames)
    if scorer.conditions.hearing_loss:  # A rig has two ears.
        hops = np.stack([hops, hops], axis=-1)
    hop_ms = []
    cpu_started = time.process_time()
    for index in range(max(round(audio_s / hop_s), 1)):
        started = time.perf_counter()
        scorer.push(hops[index % len(hops)])
        hop_ms.append(1000 * (time.perf_counter() - started))
    cpu_s = time.process_time() - cpu_started
    slow_hop_ms = float(np.percentile(hop_ms, 99))
    return Speed(
        models="+".join(scorer.specs),
        load_s=load_s,
        cpu_ms_per_s=1000 * cpu_s / scorer.offset_s,
        hop_median_ms=float(np.median(hop_ms)),
        hop_p99_ms=slow_hop_ms,
        peak_memory_mb=peak_memory_mb(),
        margin=1000 * hop_s / slow_hop_ms,
    )
