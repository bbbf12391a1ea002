"""A fleet on loopback: what survives two crashes, and how fast `voxgauge collect` writes.

    uv run --extra fleet benchmarks/fleet_load.py [--devices 1000] [--summaries 30]

Each simulated device has its own TLS connection and account on the broker of deploy/fleet, keeps
its summaries, obeys `resend`, and sends `health` every 30 s. PostgreSQL syncs each commit.

First each device makes a summary a second. A third of the way in the collector gets SIGKILL, and
at half way so does the broker, with all that it had queued. A tenth of the devices then say no
more, so only `health` shows what they lost. Afterwards the collector is timed on queued backlogs.
"""

import argparse
import json
import resource
import selectors
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import psycopg
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.fleet import FleetBroker, state_message, summary_message
from support.postgres import Postgres

from voxgauge.monitor.health import INTERVAL_S
from voxgauge.mqtt.address import tls_context
from voxgauge.results import VoiceMeasures

# So that messages are as large as a real monitor's.
SUMMARY = dict.fromkeys(VoiceMeasures.__struct_fields__, 12.345) | {
    "probabilities": dict.fromkeys(["none", "mild", "moderate", "severe"], 0.251),
    "unscored_s": {"too_short": 1.234},
}
HEALTH = {
    "source": "USB PnP Sound Device",
    "microphone": "listening",
    "muted": False,
    "lag_s": 0.012,
    "dropped_s": 0.0,
    "unscored_s": {},
    "store_error": None,
    "clock_synced": True,
    "backend": "cpu",
    "models": {"cnn": "1.0.0"},
    "versions": {"voxgauge": "0.1.0", "litert": "2.4.0", "python": "3.11.7"},
}
BACKLOG = 20  # Messages a device, for each timing.


class Device:
    def __init__(self, name: str, broker: FleetBroker, tls, selector) -> None:
        self.name, self.ids, self.unacknowledged, self.resent = name, [], 0, 0
        self.health_due = 0.0
        self.client = client = Client(CallbackAPIVersion.VERSION2, f"voxgauge-{name}")
        client.username_pw_set(name, broker.password_file(name).read_text())
        client.tls_set_context(tls)
        client.will_set(f"voxgauge/{name}/status", "offline", 1, retain=True)
        client.connect_async("127.0.0.1", broker.port, keepalive=0)
        client.on_socket_open = lambda _, __, each: selector.register(each, 1, client)
        client.on_socket_close = lambda _, __, each: selector.unregister(each)
        client.on_connect, client.on_message = self._on_connect, self._on_command
        client.on_publish = self._on_publish

    def speak(self) -> None:
        self.ids.append(str(uuid.uuid4()))
        self._send_summary(len(self.ids))

    def report_health(self) -> None:
        self.health_due = time.monotonic() + INTERVAL_S
        store = {"store_id": self.name, "first_seq": 1, "last_seq": len(self.ids)}
        message = state_message(self.name, outbox_depth=self.unacknowledged, **store, **HEALTH)
        self.client.publish(*message, 1, retain=True)

    def _send_summary(self, seq: int) -> None:
        message = summary_message(self.name, seq, id=self.ids[seq - 1], **SUMMARY)
        self.unacknowledged += 1
        self._last_id = self.client.publish(*message, 1).mid

    def _on_publish(self, _, __, message_id, *___) -> None:
        if self.unacknowledged and message_id == self._last_id:  # They come in order.
            self.unacknowledged = 0

    def _on_connect(self, client, *_) -> None:
        client.subscribe(f"voxgauge/{self.name}/command", 1)
        client.publish(f"voxgauge/{self.name}/status", "online", 1, retain=True)

    def _on_command(self, _, __, message) -> None:
        for seq in range(json.loads(message.payload)["from_seq"], len(self.ids) + 1):
            self.resent += 1
            self._send_summary(seq)


class Fleet:
    """Every device on one thread."""

    def __init__(self, size: int, broker: FleetBroker) -> None:
        names = [f"device-{number}" for number in range(size)]
        broker.manage("add", *names).check_returncode()
        tls, self._selector = tls_context(broker.ca_file, None, None), selectors.DefaultSelector()
        self.devices = [Device(name, broker, tls, self._selector) for name in names]
        for number, device in enumerate(self.devices):
            device.health_due = time.monotonic() + INTERVAL_S * number / size

    def made(self) -> int:
        return sum(len(device.ids) for device in self.devices)

    def run(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        for device in self.devices:
            if device.client.socket() is None:
                with suppress(OSError):
                    device.client.reconnect()
            elif device.client.is_connected() and time.monotonic() > device.health_due:
                device.report_health()
        while ready := self._selector.select(max(end - time.monotonic(), 0.02)):
            for key, _ in ready:
                key.data.loop_read()
                key.data.loop_write()

    def run_until(self, condition: Callable[[], object]) -> float:
        start = time.monotonic()
        while not condition():
            if time.monotonic() - start > 300:
                sys.exit("gave up after 300 s")
            self.run(0.2)
        return time.monotonic() - start


class Collector:
    def __init__(self, broker: FleetBroker, url: str) -> None:
        flags = (*broker.flags("_collector"), "--database", url)
        self._command = [sys.executable, "-m", "voxgauge", "collect", *map(str, flags)]

    def start(self) -> None:
        self.process = psutil.Popen(self._command, stderr=subprocess.DEVNULL)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--devices", type=int, default=1000)
    parser.add_argument("--summaries", type=int, default=30, help="from each, around the crashes")
    arguments = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    with ExitStack() as stack:
        broker = FleetBroker(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        postgres = stack.enter_context(Postgres(durable=True))
        database = stack.enter_context(psycopg.connect(postgres.url(), autocommit=True))
        fleet, collector = Fleet(arguments.devices, broker), Collector(broker, postgres.url())
        stack.enter_context(broker)
        empty = psutil.Process(broker.process.pid).memory_info().rss
        collector.start()
        stack.callback(collector.kill)

        def value(statement: str) -> int:
            return database.execute(statement).fetchone()[0]

        fleet.run_until(lambda: value("SELECT to_regclass('voxgauge.devices')"))
        fleet.run_until(lambda: value("SELECT count(*) FROM voxgauge.devices") == arguments.devices)
        full = psutil.Process(broker.process.pid).memory_info().rss
        print(f"broker: {(full - empty) / arguments.devices / 1000:.0f} kB a connection")

        crash(fleet, broker, collector, arguments.summaries, value)
        check(fleet, database)
        for kind in ("summary", "health"):
            time_backlog(kind, fleet, broker, postgres, collector, value)
        check(fleet, database)
        size = value("SELECT pg_total_relation_size('voxgauge.summaries')") / fleet.made()
        topic, payload = summary_message("device-999", 1, id=str(uuid.uuid4()), **SUMMARY)
        print(f"a summary: {len(topic) + len(payload)} bytes sent, {size:.0f} stored and indexed")


def crash(fleet: Fleet, broker: FleetBroker, collector: Collector, rounds: int, value) -> None:
    count, speaking = "SELECT count(*) FROM voxgauge.summaries", fleet.devices
    for second in range(rounds):
        for device in speaking:
            device.speak()
        if second == rounds // 3:
            collector.kill()
        if second == rounds // 2:
            broker.stop()
            print(f"at the broker's crash: {fleet.made()} made, {value(count)} in the database")
            speaking = speaking[len(speaking) // 10 :]
        if second == rounds // 2 + 2:
            broker.start()
            collector.start()
        fleet.run(1)
    waited_s = fleet.run_until(lambda: value(count) >= fleet.made())
    resent = sum(device.resent for device in fleet.devices)
    print(f"complete {waited_s:.0f} s after the last summary; {resent} were resent on request")


def check(fleet: Fleet, database: psycopg.Connection) -> None:
    made = {(each.name, *pair) for each in fleet.devices for pair in enumerate(each.ids, 1)}
    rows = database.execute("SELECT device, seq, id FROM voxgauge.summaries").fetchall()
    lost, extra = len(made - set(rows)), len(rows) - len(made & set(rows))
    print(f"{len(made)} made, {len(rows)} stored: {lost} lost, {extra} doubled or unknown")
    if lost or extra:
        sys.exit(1)


def time_backlog(kind, fleet, broker, postgres, collector, value) -> None:
    """The devices are still meanwhile. One last summary marks the backlog's end."""
    collector.process.suspend()
    broker_cpu_s = cpu_s(broker.process.pid)
    for _ in range(BACKLOG):
        for device in fleet.devices:
            device.speak() if kind == "summary" else device.report_health()
        fleet.run(0)
    last = fleet.devices[0]
    last.speak()
    fleet.run(1)
    arrived = (
        f"SELECT count(*) FROM voxgauge.summaries WHERE (device, id) = {last.name, last.ids[-1]}"
    )
    pids = {"collector": collector.process.pid, "PostgreSQL": postgres.process.pid}
    before = {name: cpu_s(pid) for name, pid in pids.items()} | {"broker": broker_cpu_s}
    pids["broker"], start = broker.process.pid, time.monotonic()
    collector.process.resume()
    while not value(arrived):
        time.sleep(0.05)
    count = BACKLOG * len(fleet.devices)
    rate = count / (time.monotonic() - start)
    costs = [
        f"{name} {(cpu_s(pid) - before[name]) / count * 1e6:.0f}" for name, pid in pids.items()
    ]
    memory_mb = collector.process.memory_info().rss / 1e6
    print(f"{kind}: {rate:.0f} a second; µs of CPU each: {', '.join(costs)}; {memory_mb:.0f} MB")


def cpu_s(pid: int) -> float:
    process = psutil.Process(pid)
    return sum(sum(each.cpu_times()[:4]) for each in (process, *process.children()))


if __name__ == "__main__":
    main()
