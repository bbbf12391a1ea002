"""Time `voxgauge score --model hearing --csv` on a manifest of stereo sentences at 48 kHz.

uv run benchmarks/rig_batch.py [--files 2000] [--reference]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil
import soundfile
import soxr

from voxgauge.demo import RECORDING
from voxgauge.hearing import GRADES

RATE, SENTENCE_S = 48_000, 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--reference", action="store_true")
    options = parser.parse_args()
    count = options.files
    speech = soxr.resample(*soundfile.read(RECORDING), RATE)[: SENTENCE_S * RATE]
    noise = np.random.default_rng(0).normal(0, 0.02, (len(speech), 2))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        soundfile.write(folder / "sentence.wav", speech[:, None] + noise, RATE)
        rows = ["file,hearing_loss"]
        for number, loss in zip(range(count), cycle(GRADES)):
            os.link(folder / "sentence.wav", folder / f"{number}.wav")
            rows.append(f"{number}.wav,{loss}")
        (folder / "trials.csv").write_text("\n".join(rows))
        command = [sys.executable, "-m", "voxgauge", "score", "trials.csv", "--model=hearing"]
        if options.reference:
            soundfile.write(folder / "clean.wav", speech, RATE)
            command.append("--reference=clean.wav")
        began = time.monotonic()
        done = subprocess.run([*command, "--csv"], cwd=folder, stdout=subprocess.PIPE, check=True)
    wall_s, used = time.monotonic() - began, psutil.Process().cpu_times()
    cpu_s = used.children_user + used.children_system
    print(
        f"{len(done.stdout.splitlines()) - 1} files of {SENTENCE_S} s: {wall_s:.1f} s, with"
        f" {cpu_s:.1f} s of CPU, or {1000 * cpu_s / count / SENTENCE_S:.1f} ms per second of audio"
    )


if __name__ == "__main__":
    main()
