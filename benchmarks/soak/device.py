"""What the fault runs share: a broker, a state folder, and monitors on them."""

import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np
import soundfile

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
from support.mosquitto import Mosquitto
from support.subscriber import Subscriber
from support.waiting import wait_for

from voxgauge.demo import RECORDING
from voxgauge.store.database import snapshot

RATE = 16_000
PIPE = ("--input=-", f"--rate={RATE}")
SPEECH, _ = soundfile.read(RECORDING, dtype="int16")
_BLOCK = RATE * 32 // 1000


class Device:
    def __init__(self, stack: ExitStack, folder: Path, broker: Mosquitto) -> None:
        self._stack, self.broker = stack, broker
        self.state, self.log = folder / "state", folder / "log"

    def start(self, *flags: str, environment: dict[str, str] | None = None) -> subprocess.Popen:
        command = [sys.executable, "-m", "voxgauge", "run", "--id=test", "--no-dashboard"]
        command += [f"--broker={self.broker.url}", f"--state-dir={self.state}", *flags]
        with self.log.open("ab") as log:
            streams = {"stdin": subprocess.PIPE, "stdout": log, "stderr": log}
            monitor = subprocess.Popen(command, env=environment, bufsize=0, **streams)
        self._stack.enter_context(monitor)
        self._stack.callback(monitor.kill)
        return monitor

    def stored(self) -> dict[int, str]:
        """Each summary's id by its seq, from a store that SQLite finds sound."""
        assert self.query("PRAGMA integrity_check") == [("ok",)]
        return dict(self.query("SELECT seq, id FROM summaries"))

    def query(self, sql: str, *values: object) -> list:
        with snapshot(self.state) as database:
            return database.execute(sql, values).fetchall()

    def check_resend(self, subscriber: Subscriber) -> None:
        """Every stored summary comes again, with its id."""
        stored = self.stored()
        subscriber.received.clear()
        subscriber.command("resend", "resend", from_seq=1)
        wait_for(lambda: stored.items() <= published(subscriber).items(), 120)


@contextmanager
def new_device(broker_settings: Sequence[str] = ()) -> Iterator[Device]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        yield Device(
            stack, folder, stack.enter_context(Mosquitto(folder, settings=broker_settings))
        )


def published(subscriber: Subscriber) -> dict[int, str]:
    pairs = {(each["seq"], each["id"]) for each in subscriber.messages("summary")}
    assert len(dict(pairs)) == len(pairs), "one seq had two ids"
    return dict(pairs)


def feed(monitor: subprocess.Popen, speed: float, *, speech_share: float = 1) -> float:
    """Pipe audio in from a thread until the monitor ends. Returns when the audio begins."""
    audio = np.pad(SPEECH, (0, round(len(SPEECH) * (1 / speech_share - 1))))
    began, block = time.monotonic(), _BLOCK * min(round(speed), 30)

    def write() -> None:
        with suppress(BrokenPipeError, ValueError):
            for at in range(0, sys.maxsize, block):
                time.sleep(max(began + (at + block) / RATE / speed - time.monotonic(), 0))
                monitor.stdin.write(audio.take(np.arange(at, at + block) % len(audio)))

    threading.Thread(target=write, daemon=True).start()
    return began
