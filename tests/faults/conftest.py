import sqlite3
from contextlib import closing

import msgspec
import pytest
from support.waiting import wait_for

from voxgauge.messages import rounded
from voxgauge.store import STORE_FILE
from voxgauge.trends import History

PIPE = ("--input", "-", "--rate", 16_000)


@pytest.fixture
def state(tmp_path):
    return tmp_path / "device"


@pytest.fixture
def arguments(mosquitto, state):
    return "run", "--id=test", f"--broker={mosquitto.url}", f"--state-dir={state}", "--no-dashboard"


@pytest.fixture
def start_monitor(start_voxgauge, arguments, subscriber, speech):
    """Starts a monitor and waits for its `health`. Its `speak(seconds)` pipes speech in."""

    def start(*more, source=PIPE, **options):
        subscriber.received.clear()
        monitor = start_voxgauge(*arguments, *source, *more, **options)
        subscriber.wait("health")

        def speak(seconds):
            pcm = (speech * 32_767).astype("<i2").take(range(seconds * 16_000), mode="wrap")
            monitor.stdin.write(pcm.tobytes())
            monitor.stdin.flush()

        monitor.speak = speak
        return monitor

    return start


@pytest.fixture
def hold(tmp_path, before_start):
    """Makes a method hang, in processes that have its `environment`, while a `with` block lasts.

    It takes the method itself and can wait until a call hangs, so it cannot miss unnoticed.
    """
    gate, reached = tmp_path / "gate", tmp_path / "reached"

    class Hold:
        def __init__(self, method):
            name = f"{method.__module__}.{method.__qualname__}"
            self.environment = before_start(
                f"import pathlib, time, {method.__module__}\n"
                f"def held(*arguments, real={name}, **options):\n"
                f"    while pathlib.Path({str(gate)!r}).exists():\n"
                f"        pathlib.Path({str(reached)!r}).touch()\n"
                "        time.sleep(0.02)\n"
                "    return real(*arguments, **options)\n"
                f"{name} = held"
            )

        def wait_until_reached(self):
            wait_for(reached.exists)

        def __enter__(self):
            gate.touch()

        def __exit__(self, *_):
            gate.unlink()

    return Hold


@pytest.fixture
def history_of():
    """A folder's periods as plain data, without the time at which they were read."""

    def read(folder):
        periods = rounded(msgspec.to_builtins(History(folder).periods()))
        return [period | {"trend": period["trend"] | {"time": None}} for period in periods]

    return read


@pytest.fixture
def query(state):
    def run(sql):
        with closing(sqlite3.connect(f"file:{state / STORE_FILE}?mode=ro", uri=True)) as database:
            return database.execute(sql).fetchall()

    return run
