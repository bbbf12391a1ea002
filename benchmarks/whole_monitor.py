"""CPU and memory of `voxgauge run` with everything on, beside openWakeWord in the same run.

    uv run --extra train --group bench benchmarks/whole_monitor.py [--seconds 60] [--pipe]

The monitor has its embedded broker, dashboard and Home Assistant discovery, an enrolled voice and
five years of sessions. It hears continuous speech, and then a quiet room, at 48 kHz through
PulseAudio and PortAudio. Meanwhile openWakeWord hears the same speech at the same pace, already at
16 kHz and with no audio driver or network to pay for. Its cost is also given flat out, where caches
stay warm.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import psutil
import soundfile
import soxr
from feature_speed import PROMPT
from threadpoolctl import threadpool_limits
from wake_word import wake_word
from websockets.sync.client import connect
from workloads import Workload, cpu_ms_per_second

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.programs import accepts, free_port
from support.virtual_microphone import VirtualMicrophone
from support.waiting import wait_for

from voxgauge import Scorer
from voxgauge.demo import RECORDING
from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.trends import fill_simulated

RATE = 48_000
WAKE_WORD_HOP = 1280
SETTLING_S = 8
VOXGAUGE = [sys.executable, "-m", "voxgauge"]


def paced_ms_per_second(workload: Workload, samples: Floats) -> float:
    began, started = time.process_time(), time.monotonic()
    for at in range(0, len(samples), WAKE_WORD_HOP):
        time.sleep(max(started + at / SAMPLE_RATE - time.monotonic(), 0))
        workload(samples[at : at + WAKE_WORD_HOP])
    return 1000 * (time.process_time() - began) / (len(samples) / SAMPLE_RATE)


def cpu_s(process: psutil.Process) -> float:
    """From Linux's clock for that process, since psutil counts in hundredths of a second."""
    return time.clock_gettime(~process.pid << 3 | 2)


def pipe_in(monitor: psutil.Popen, samples: Floats) -> None:
    """In blocks of an eighth of a second, as arecord writes them."""
    pcm, started = (samples * 32_767).astype("<i2"), time.monotonic()
    for at in range(0, len(pcm), RATE // 8):
        time.sleep(max(started + at / RATE - time.monotonic(), 0))
        os.write(monitor.stdin.fileno(), pcm[at : at + RATE // 8].tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--recording", default=RECORDING, help="one voice, at 16 kHz")
    parser.add_argument("--pipe", action="store_true", help="instead of a microphone")
    arguments = parser.parse_args()
    recording, _ = soundfile.read(arguments.recording, dtype="float32")
    speech = np.resize(recording, arguments.seconds * SAMPLE_RATE)
    played = np.resize(recording, len(speech) + SETTLING_S * SAMPLE_RATE)
    played = soxr.resample(played, SAMPLE_RATE, RATE)

    with ExitStack() as stack:
        stack.enter_context(threadpool_limits(1))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        fill_simulated(folder / "state", *Scorer().specs.values(), days=5 * 365)
        state, port = f"--state-dir={folder / 'state'}", free_port()
        subprocess.run([*VOXGAUGE, "enroll", f"--input={arguments.recording}", state], check=True)
        flags = [state, "--id=test", "--home-assistant", "--microphone-name=simulated"]
        flags += [f"--listen=127.0.0.1:{free_port()}", f"--dashboard-listen={port}"]
        flags += ["--input=-" if arguments.pipe else "--device=pulse", f"--rate={RATE}"]
        environment = dict(os.environ)
        if not arguments.pipe:
            microphone = stack.enter_context(VirtualMicrophone())
            microphone.plug_in(shared_memory=True, paced_by_reader=True)
            environment |= microphone.environment
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
        monitor = psutil.Popen([*VOXGAUGE, "run", *flags], env=environment, **streams)
        stack.enter_context(monitor)
        stack.callback(monitor.terminate)
        wait_for(lambda: accepts(port))
        reference = wake_word()
        reference(recording)
        time.sleep(3)

        def measure(name: str, played: Floats) -> None:
            soundfile.write(folder / "played.wav", played, RATE)
            if arguments.pipe:
                player = threading.Thread(target=pipe_in, args=(monitor, played))
                player.start()
            else:
                microphone.play(folder / "played.wav")
            time.sleep(SETTLING_S)
            before_s = cpu_s(monitor)
            paced = paced_ms_per_second(reference, speech)
            cost = 1000 * (cpu_s(monitor) - before_s) / arguments.seconds
            if arguments.pipe:
                player.join()
            flat_out = cpu_ms_per_second(reference, recording)
            print(
                f"{name}: {cost:.1f} ms of CPU per second, {resident_mb():.0f} MB. openWakeWord:"
                f" {paced:.0f} ms ({paced / cost:.1f} times more), flat out {flat_out:.0f} ms",
                flush=True,
            )

        def resident_mb() -> float:
            return monitor.memory_info().rss / 1e6

        measure("the first speech of the day, which brings a new trend", played)
        measure("speech", played)
        measure("a quiet room", np.random.default_rng(0).normal(0, 1e-3, len(played)))
        with connect(f"ws://127.0.0.1:{port}/live", max_queue=None, proxy=None) as socket:
            measure("speech, one browser", played)
            start = {"action": "start", "task": "reading", "prompt": PROMPT, "duration_s": 600}
            socket.send(json.dumps({"device": "test", "command": start}))
            measure("reading, one browser", played)
            socket.send(json.dumps({"device": "test", "command": {"action": "stop"}}))
        pages = ("history?days=90", "history?days=all", "report?by=", "report?by=day")
        for page in (*pages, "report?by=session") * 2:
            began = time.monotonic()
            with urlopen(f"http://127.0.0.1:{port}/{page}&device=test") as response:
                response.read()
            print(f"{page}: {time.monotonic() - began:.2f} s, then {resident_mb():.0f} MB")
        (worker,) = monitor.children()
        print(f"the process that draws them: {worker.memory_info().rss / 1e6:.0f} MB")
        wait_for(lambda: not monitor.children(), 60)
        time.sleep(1)
        print(f"once it has ended: {resident_mb():.0f} MB")


if __name__ == "__main__":
    main()
