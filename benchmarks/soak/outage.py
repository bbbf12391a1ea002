"""Drains the outbox of a long outage while live speech is scored.

    uv run benchmarks/soak/outage.py [--days 30]

The outbox holds a summary for every minute. A score's delay runs from its window's last sample to
a subscriber that also gets the backlog.
"""

import argparse
import json
import statistics
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import msgspec
from device import PIPE, Device, Subscriber, feed, new_device, wait_for

from voxgauge.messages import Summary
from voxgauge.store import STORE_FILE, Origin, Store

AFTERWARDS_S = 20


def fill_outbox(device: Device, subscriber: Subscriber, count: int) -> range:
    """With copies of one real minute. Returns their seq."""
    monitor = device.start(*PIPE)
    feed(monitor, speed=100)
    real = msgspec.convert(subscriber.wait("summary"), Summary)
    monitor.terminate()
    subscriber.wait_status("stopped")
    monitor.wait()
    starts = (datetime.now(UTC) - timedelta(minutes=ago + 1) for ago in range(count, 0, -1))
    copies = (
        msgspec.structs.replace(
            real, id=f"{number:036}", start=start, end=start + timedelta(minutes=1)
        )
        for number, start in enumerate(starts)
    )
    with closing(Store(device.state)) as store:
        store.add(copies, Origin(microphone="pipe"))
        last = store.seq_range()[1]
    print(f"{count} summaries take {(device.state / STORE_FILE).stat().st_size / 1e6:.0f} MB")
    return range(last - count + 1, last + 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--days", type=int, default=30)
    # Otherwise Mosquitto drops messages for a subscriber that is slower than the monitor.
    with new_device(["max_queued_messages 0"]) as device, Subscriber(device.broker.port) as watcher:
        backlog = fill_outbox(device, watcher, parser.parse_args().days * 24 * 60)
        watcher.received.clear()
        monitor = device.start(*PIPE)
        watcher.wait_status("online")
        began = feed(monitor, speed=1)
        wait_for(lambda: len(watcher.received) > len(backlog), 600)
        time.sleep(AFTERWARDS_S)
        received = [(topic, data, at) for topic, data, at in watcher.received if "/" in topic]
    summaries = [
        (json.loads(data)["seq"], at) for topic, data, at in received if "summary" in topic
    ]
    assert [seq for seq, _ in summaries[: len(backlog)]] == list(backlog), "not once each, in order"
    drained_at = summaries[len(backlog) - 1][1]
    print(f"drained once each and in order, in {drained_at - summaries[0][1]:.1f} s")
    delays_ms: dict[bool, list[float]] = {True: [], False: []}
    for topic, data, at in received:
        if topic.startswith("score"):
            delays_ms[at < drained_at].append(1000 * (at - began - json.loads(data)["offset_s"]))
    for name, delays in zip(("meanwhile", "afterwards"), delays_ms.values(), strict=True):
        figures = f"median {statistics.median(delays):.0f} ms, at most {max(delays):.0f} ms"
        print(f"{name}: {len(delays)} scores, delayed by: {figures}")


if __name__ == "__main__":
    main()
