"""Runs a command and says what it cost."""

import resource
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import soundfile

from voxgauge.features import SAMPLE_RATE, Floats

RATE, SPEECH_S = 48_000, 60
VOXGAUGE = (sys.executable, "-m", "voxgauge")
# A child's peak memory starts from its parent's, so a small process stands between.
MEASURED = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"""


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_mb: float


def cost(*command: object, stdin: bytes = b"") -> Cost:
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    done = subprocess.run(
        [sys.executable, "-S", "-c", MEASURED, *map(str, command)],
        input=stdin,
        stderr=subprocess.PIPE,
        check=True,
    )
    wall_s, after = time.monotonic() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(wall_s, sum(after[:2]) - sum(before[:2]), int(done.stderr) * 1024 / 1e6)


def row(name: str, values: Sequence[float | str]) -> None:
    cells = (value if isinstance(value, str) else f"{value:.2f}" for value in values)
    print(f"{name:30}", *(f"{cell:>10}" for cell in cells), flush=True)


def repeated(path: Path, speech: Floats, minutes: int, rate: int = SAMPLE_RATE) -> Path:
    with soundfile.SoundFile(path, "w", rate, 1, "PCM_16") as file:
        for _ in range(minutes * 60 // SPEECH_S):
            file.write(speech)
    return path
