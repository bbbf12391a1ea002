"""Latency to a subscriber, and the CPU that the whole of `voxgauge run` takes.

    uv run benchmarks/latency.py [--seconds 120] [--embedded] [--microphone] [--model NAME]...

Continuous speech goes in at 48 kHz, in blocks of the microphone's size. Latency runs from the
instant at which a window's last sample would have been spoken to the score's arrival, so it holds
the wait for the block, resampling, inference and the broker. With --microphone the speech goes
through PulseAudio and PortAudio instead; that instant is then unknown, and only CPU is given.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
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
from support.virtual_microphone import VirtualMicrophone
from support.waiting import wait_for

from voxgauge.demo import RECORDING
from voxgauge.sources.microphone import IDLE_BLOCK_S

RATE = 48_000
BLOCK = round(IDLE_BLOCK_S * RATE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--embedded", action="store_true", help="instead of Mosquitto")
    parser.add_argument("--microphone", action="store_true", help="instead of a pipe")
    parser.add_argument("--model", action="append", default=[])
    arguments = parser.parse_args()
    speech = soxr.resample(*soundfile.read(RECORDING, dtype="int16"), RATE)
    speech = np.resize(speech, arguments.seconds * RATE // BLOCK * BLOCK)

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        flags = ["--id=test", f"--state-dir={folder}", *(f"--model={m}" for m in arguments.model)]
        flags.append(f"--dashboard-listen={free_port()}")
        if arguments.embedded:
            port = free_port()
            flags.append(f"--listen=127.0.0.1:{port}")
        else:
            port = stack.enter_context(Mosquitto(folder)).port
            flags.append(f"--broker=127.0.0.1:{port}")
        environment = dict(os.environ)
        if arguments.microphone:
            microphone = stack.enter_context(VirtualMicrophone())
            microphone.plug_in()
            environment |= microphone.environment
        flags += ["--device=pulse" if arguments.microphone else "--input=-", f"--rate={RATE}"]
        command = [sys.executable, "-m", "voxgauge", "run", *flags]
        monitor = stack.enter_context(
            psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=environment)
        )
        stack.callback(monitor.terminate)
        wait_for(lambda: accepts(port))
        subscriber = stack.enter_context(Subscriber(port))
        subscriber.wait("health")

        cpu_before_s, started = sum(monitor.cpu_times()[:2]), time.monotonic()
        if arguments.microphone:
            soundfile.write(folder / "speech.wav", speech, RATE)
            microphone.play(folder / "speech.wav").wait()
        else:
            for count, block in enumerate(speech.reshape(-1, BLOCK), 1):
                time.sleep(max(started + count * BLOCK / RATE - time.monotonic(), 0))
                os.write(monitor.stdin.fileno(), block.tobytes())
        cpu_s = sum(monitor.cpu_times()[:2]) - cpu_before_s
        print(f"CPU: {1000 * cpu_s / (time.monotonic() - started):.1f} ms per second of audio")
        print(f"resident: {monitor.memory_info().rss / 1e6:.0f} MB")
        delays_ms = [
            1000 * (arrival - started - json.loads(payload)["offset_s"])
            for topic, payload, arrival in subscriber.received
            if topic.startswith("score/")
        ]
    print(f"scores: {len(delays_ms)}")
    if not arguments.microphone:
        median, p99, most = np.percentile(delays_ms, [50, 99, 100])
        print(f"latency: median {median:.1f} ms, 99th percentile {p99:.1f} ms, most {most:.1f} ms")


if __name__ == "__main__":
    main()
