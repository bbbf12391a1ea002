"""Holds the store still while sessions end on a microphone, and counts the audio that is dropped.

    uv run benchmarks/soak/slow_disk.py [--seconds 10]

Another connection keeps SQLite's write lock, which blocks the monitor's writes as a slow card does.
"""

import argparse
import os
import sqlite3
import time
from contextlib import closing

import numpy as np
import soundfile
from device import RATE, SPEECH, Subscriber, new_device, published, wait_for
from support.virtual_microphone import VirtualMicrophone

from voxgauge.store import STORE_FILE

SESSION_S = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=int, default=10)
    sessions, waits_s = parser.parse_args().seconds // SESSION_S, []
    with (
        VirtualMicrophone() as microphone,
        new_device() as device,
        Subscriber(device.broker.port) as subscriber,
    ):
        speech = device.log.with_name("speech.wav")
        soundfile.write(speech, np.tile(SPEECH, 1 + sessions // 5), RATE)
        microphone.plug_in()
        monitor = device.start("--device=pulse", environment=os.environ | microphone.environment)
        subscriber.wait("health", microphone="listening")
        microphone.play(speech)
        with closing(sqlite3.connect(device.state / STORE_FILE)) as database:
            database.execute("BEGIN IMMEDIATE")
            for number in range(sessions):
                session = subscriber.command(number, "start", task="speech")["session"]
                time.sleep(SESSION_S)
                stopped_at = time.monotonic()
                subscriber.send('{"action": "stop"}')
                subscriber.wait("result", session=session)
                waits_s.append(time.monotonic() - stopped_at)
            assert not published(subscriber), "the store was not held"
        wait_for(lambda: len(subscriber.messages("summary", kind="session")) == sessions)
        monitor.terminate()
        subscriber.wait_status("stopped")
        health, pulses = subscriber.messages("health")[-1], len(subscriber.messages("voice"))
    print(f"{health['dropped_s']:.1f} s of audio dropped. All {sessions} sessions were stored.")
    print(f"Results came at most {max(waits_s):.2f} s after stop", end="")
    print(f", and `voice` {pulses / sessions / SESSION_S:.1f} times a second.")


if __name__ == "__main__":
    main()
