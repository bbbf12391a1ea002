"""Takes the microphone away, and times how soon scores resume once it is back and hears speech.

    uv run benchmarks/soak/replugging.py [--times 20]

The microphone is a private PulseAudio server, which is killed for up to 5 s.
"""

import argparse
import os
import random
import statistics
import time

import numpy as np
import psutil
import soundfile
from device import RATE, SPEECH, Subscriber, new_device
from support.virtual_microphone import VirtualMicrophone


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--times", type=int, default=20)
    chance, waits_s, open_files = random.Random(0), [], []
    with (
        VirtualMicrophone() as microphone,
        new_device() as device,
        Subscriber(device.broker.port) as subscriber,
    ):
        speech = device.log.with_name("speech.wav")
        soundfile.write(speech, np.tile(SPEECH, 2), RATE)
        monitor = device.start("--device=pulse", environment=os.environ | microphone.environment)
        subscriber.wait("health", microphone="missing")
        for _ in range(parser.parse_args().times):
            microphone.plug_in()
            began = time.monotonic()
            microphone.play(speech)
            subscriber.received.clear()
            subscriber.wait("health", microphone="listening")
            subscriber.received.clear()  # The last stream's end may have been scored meanwhile.
            subscriber.wait("score")
            waits_s.append(time.monotonic() - began)
            open_files.append(psutil.Process(monitor.pid).num_fds())
            microphone.unplug()
            time.sleep(chance.uniform(0, 5))
    print(f"{len(waits_s)} times: median {statistics.median(waits_s):.1f} s", end="")
    print(f", at most {max(waits_s):.1f} s. Open files: {open_files[0]}, then {open_files[-1]}")


if __name__ == "__main__":
    main()
