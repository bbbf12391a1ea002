"""Memory, threads and open files of `voxgauge run` over hours of audio, piped in at full speed.

    uv run benchmarks/memory.py                                               # ten hours of speech
    uv run benchmarks/memory.py --hours 168 --speech-share 0.1 --rate 16000   # a week at home

The monitor has its dashboard, Home Assistant discovery and an enrolled voice, and publishes to
Mosquitto. Between speech it hears faint noise. Every six hours begin with a session.
"""

import argparse
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil
import soundfile
import soxr

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.mosquitto import Mosquitto
from support.programs import accepts, free_port
from support.subscriber import Subscriber
from support.waiting import wait_for

from voxgauge.demo import RECORDING

VOXGAUGE = [sys.executable, "-m", "voxgauge"]
MARKS_H = (1 / 6, 1, 2, 5, 10, 24, 48, 72, 96, 120, 144)
SESSION_EVERY_H = 6


def print_trouble(log: Path) -> None:
    routine = ("minute summary", "session", "trend", "connected", "publishing", "dashboard")
    for line in log.read_text().splitlines():
        if not line.startswith(routine):
            print(line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--hours", type=float, default=10)
    parser.add_argument("--speech-share", type=float, default=1)
    parser.add_argument("--rate", type=int, default=48_000)
    parser.add_argument("--model", action="append", default=[])
    parser.add_argument("--embedded", action="store_true", help="instead of Mosquitto")
    parser.add_argument("--unenrolled", action="store_true")
    arguments = parser.parse_args()
    speech = soxr.resample(*soundfile.read(RECORDING, dtype="int16"), arguments.rate)
    chance = np.random.default_rng(0)
    noise = chance.normal(0, 20, len(speech)).astype(np.int16)

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        state = f"--state-dir={folder / 'state'}"
        if not arguments.unenrolled:
            soundfile.write(folder / "voice.wav", np.tile(speech, 3), arguments.rate)
            enroll = [*VOXGAUGE, "enroll", f"--input={folder / 'voice.wav'}", state]
            subprocess.run(enroll, check=True, stdout=subprocess.DEVNULL)
        port = free_port() if arguments.embedded else stack.enter_context(Mosquitto(folder)).port
        command = [*VOXGAUGE, "run", "--input=-", f"--rate={arguments.rate}", "--id=test", state]
        command += [f"--{'listen' if arguments.embedded else 'broker'}=127.0.0.1:{port}"]
        command += [f"--dashboard-listen={free_port()}", "--home-assistant"]
        command += [f"--model={model}" for model in arguments.model]
        log = stack.enter_context((folder / "log").open("w"))
        stack.callback(print_trouble, folder / "log")
        quiet = {"stdout": subprocess.DEVNULL, "stderr": log}
        monitor = stack.enter_context(psutil.Popen(command, stdin=subprocess.PIPE, **quiet))
        wait_for(lambda: accepts(port))
        subscriber = stack.enter_context(Subscriber(port))
        subscriber.wait_status("online")

        fed_h, sessions = 0.0, 0
        for mark_h in [mark for mark in MARKS_H if mark < arguments.hours] + [arguments.hours]:
            while fed_h < mark_h:
                if fed_h >= sessions * SESSION_EVERY_H:
                    subscriber.send('{"action": "start", "duration_s": 300}')
                    sessions += 1
                monitor.stdin.write(speech if chance.random() < arguments.speech_share else noise)
                fed_h += len(speech) / arguments.rate / 3600
            print(
                f"{fed_h:6.2f} h: {monitor.memory_info().rss / 1e6:.1f} MB,"
                f" {monitor.num_threads()} threads, {monitor.num_fds()} open files,"
                f" {sum(monitor.cpu_times()[:2]):.0f} s of CPU",
                flush=True,
            )
        monitor.stdin.close()
        status = monitor.wait()
        subscriber.wait_status("stopped")
        health = subscriber.wait("health")
        arrived = {each["seq"] for each in subscriber.messages("summary")}
        stored_mb = sum(path.stat().st_size for path in (folder / "state").iterdir()) / 1e6
        print(
            f"{len(arrived)} of {health['last_seq']} summaries arrived; {stored_mb:.1f} MB stored"
        )
    sys.exit(status or len(arrived) != health["last_seq"])


if __name__ == "__main__":
    main()
