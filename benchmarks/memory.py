"""Resident memory of `voxgauge run` over hours of speech, piped in at full speed.

uv run benchmarks/memory.py [--hours 10] [--model NAME]...
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import soundfile
import soxr

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.programs import free_port

from voxgauge.demo import RECORDING

RATE = 48_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--hours", type=float, default=10)
    parser.add_argument("--model", action="append", default=[])
    arguments = parser.parse_args()
    speech = soxr.resample(*soundfile.read(RECORDING, dtype="int16"), RATE)
    marks_h = [mark for mark in (1 / 6, 1, 2, 5) if mark < arguments.hours] + [arguments.hours]

    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "voxgauge", "run", "--input=-", f"--rate={RATE}"]
        command += [f"--listen=127.0.0.1:{free_port()}", f"--dashboard-listen={free_port()}"]
        command += [f"--state-dir={folder}"]
        command += [f"--model={model}" for model in arguments.model]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with psutil.Popen(command, stdin=subprocess.PIPE, **quiet) as monitor:
            fed_h = 0.0
            for mark_h in marks_h:
                while fed_h < mark_h:
                    monitor.stdin.write(speech.tobytes())
                    fed_h += len(speech) / RATE / 3600
                print(
                    f"{60 * fed_h:4.0f} min: {monitor.memory_info().rss / 1e6:.1f} MB,"
                    f" {monitor.num_threads()} threads, {monitor.num_fds()} open files",
                    flush=True,
                )
        sys.exit(monitor.returncode)


if __name__ == "__main__":
    main()
