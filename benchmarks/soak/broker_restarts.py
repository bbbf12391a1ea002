"""Kills Mosquitto at random moments under a running monitor, and starts it again within 3 s.

    uv run benchmarks/soak/broker_restarts.py [--restarts 100]

The broker keeps nothing. After each restart a new subscriber must find the retained state and get
an answer to a command. At the end it asks for every summary, as a collector would for its gaps.
"""

import argparse
import random
import time

import psutil
from device import PIPE, Subscriber, feed, new_device, published


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--restarts", type=int, default=100)
    chance, seen, waits_s, usage = random.Random(0), set(), [], []
    with new_device() as device:
        monitor = device.start(*PIPE)
        process = psutil.Process(monitor.pid)
        feed(monitor, speed=30, speech_share=0.25)
        for restart in range(parser.parse_args().restarts + 1):
            began = time.monotonic()
            with Subscriber(device.broker.port) as subscriber:
                subscriber.wait_status("online")
                waits_s.append(time.monotonic() - began)
                for topic in ("health", "trend", "session", "setup"):
                    subscriber.wait(topic)
                subscriber.command(restart, "unmute")
                time.sleep(chance.uniform(0, 1))
                usage.append(
                    f"{process.memory_info().rss / 1e6:.1f} MB, {process.num_threads()} threads,"
                    f" {process.num_fds()} open files"
                )
                seen |= published(subscriber).items()
                if restart == parser.parse_args().restarts:
                    device.check_resend(subscriber)
                    break
                device.broker.stop()
            time.sleep(chance.uniform(0, 3))
            device.broker.start()
        stored = device.stored()
        assert seen <= stored.items(), "a published summary was not stored, or had another id"
        assert sorted(stored) == list(range(1, len(stored) + 1)), "seq has a gap"
        assert not device.query("SELECT 1 FROM outbox WHERE seq < ?", len(stored) - 1)
    waits_s = sorted(waits_s[1:])
    print(f"{len(waits_s)} restarts. Online again after {waits_s[len(waits_s) // 2]:.1f} s", end="")
    print(f" (median), {waits_s[-1]:.1f} s at most.")
    print(f"{len(stored)} summaries: none lost, and each resent with its id.")
    print(f"after ten restarts: {usage[:11][-1]}; at the end: {usage[-1]}")


if __name__ == "__main__":
    main()
