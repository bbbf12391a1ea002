"""Kills the monitor with SIGKILL at random moments, and checks what each kill cost.

    uv run benchmarks/soak/kills.py [--kills 100]

A fifth of the kills come while it starts. The others come while it scores speech at full speed, up
to 150 s into the stream; half of those streams are one session.
"""

import argparse
import json
import random
import time
from collections import Counter
from datetime import UTC, datetime, timedelta

from device import PIPE, Device, Subscriber, feed, new_device, published, wait_for

FIRST_DAY = datetime(2025, 1, 1, tzinfo=UTC)
FULL_SPEED = 1e6
LONGEST_STREAM_S = 150


def heard_s(subscriber: Subscriber) -> float:
    """How far the live scores got."""
    scores = [data for topic, data, _ in subscriber.received if topic.startswith("score/")]
    return json.loads(scores[-1])["offset_s"] if scores else 0


def start(device: Device, subscriber: Subscriber, *flags: str):
    subscriber.received.clear()
    monitor = device.start(*PIPE, *flags)
    wait_for(lambda: any(topic == "health" for topic, *_ in subscriber.received), 120)
    return monitor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=100)
    chance, kinds, streams = random.Random(0), Counter(), []
    with new_device() as device, Subscriber(device.broker.port) as subscriber:
        began = time.monotonic()
        monitor = start(device, subscriber)
        starting_s, stored = time.monotonic() - began, {}
        monitor.communicate()
        for day in range(parser.parse_args().kills):
            kind = chance.choices(("starting", "minutes", "session"), (1, 2, 2))[0]
            dated = FIRST_DAY + timedelta(day)
            if kind == "starting":
                monitor = device.start(*PIPE)
                time.sleep(chance.uniform(0.5, 1) * starting_s)
            else:
                began = time.monotonic()
                monitor = start(device, subscriber, f"--recorded-at={dated.isoformat()}")
                starting_s = time.monotonic() - began
                if kind == "session":
                    subscriber.command(day, "start")
                feed(monitor, FULL_SPEED)
                until_s = chance.uniform(0, LONGEST_STREAM_S)
                wait_for(lambda until_s=until_s: heard_s(subscriber) >= until_s, 120)
            monitor.kill()
            monitor.wait()
            if kind != "starting":
                subscriber.wait_status("offline")
                streams.append((kind, dated.timestamp(), heard_s(subscriber)))
            kinds[kind] += 1
            before, stored = stored, device.stored()
            assert before.items() <= stored.items(), "a stored summary was lost"
            assert published(subscriber).items() <= stored.items(), "a published one was not stored"

        start(device, subscriber)
        device.check_resend(subscriber)
        stored = device.stored()
        assert sorted(stored) == list(range(1, len(stored) + 1)), "seq has a gap"
        print(f"kills: {dict(kinds)}. The store was sound after each.")
        print(f"{len(stored)} summaries: none lost, and each resent with its id.")
        lost_s = {"minutes": [0.0], "session": [0.0]}
        for kind, dated_s, reached_s in streams:
            ((kept_s,),) = device.query(
                "SELECT total(end_time - start_time) FROM summaries"
                " WHERE start_time BETWEEN ?1 AND ?1 + 3600",
                dated_s,
            )
            lost_s[kind].append(reached_s - kept_s)
        for kind, losses in lost_s.items():
            print(f"{kind}: at most {max(losses):.1f} s of scored audio is in no summary")


if __name__ == "__main__":
    main()
