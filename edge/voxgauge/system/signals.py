"""Ends a long-running command on a signal, or when one of its threads dies."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from voxgauge.errors import VoxgaugeError

# Windows sends the last for Ctrl-Break, and it is the only one that a program can aim at another.
_ENDINGS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGBREAK")]


@contextmanager
def stopped_by_signals_and_dead_threads(stop: Callable[[], None]) -> Iterator[None]:
    """A process that outlives a worker would look healthy while it publishes nothing."""
    deaths: list[threading.ExceptHookArgs] = []

    def on_death(death: threading.ExceptHookArgs) -> None:
        deaths.append(death)
        stop()

    with ExitStack() as stack:
        for number in _ENDINGS:
            stack.callback(signal.signal, number, signal.signal(number, lambda *_: stop()))
        stack.callback(setattr, threading, "excepthook", threading.excepthook)
        threading.excepthook = on_death
        yield
    if deaths:
        cause = deaths[0].exc_value
        raise VoxgaugeError(f"a worker thread died: {cause!r}") from cause
