"""Times `voxgauge import` on a year of weekly recordings of one voice, as a phone saves them.

uv run benchmarks/import_speed.py [SECONDS_EACH]
"""

import resource
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import av
import numpy as np
import soundfile
import soxr

from voxgauge.demo import RECORDING

WEEKS, RATE = 52, 44_100


def write_m4a(path: Path, samples: np.ndarray) -> None:
    with av.open(path, "w") as container:
        stream = container.add_stream("aac", RATE, {"aac_coder": "fast"}, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        frame.sample_rate = RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])


def main(seconds: float) -> None:
    speech = soxr.resample(*soundfile.read(RECORDING, dtype="float32"), RATE)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for week in range(WEEKS):
            samples = np.resize(np.roll(speech, 9973 * week), int(seconds * RATE))
            write_m4a(folder / f"{date(2025, 1, 6) + timedelta(weeks=week)}.m4a", samples)
        command = [
            sys.executable,
            "-m",
            "voxgauge",
            "import",
            name,
            "--state-dir",
            folder / ".state",
        ]
        began = time.perf_counter()
        done = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True)
        wall_s, used = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{done.stdout.count('added')} recordings of {seconds:g} s: {wall_s:.1f} s,"
        f" {used.ru_utime + used.ru_stime:.1f} s of CPU"
    )


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 60)
