"""Work that the audio loop hands to another thread, and comes back to when it is done."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from voxgauge.messages import Message

_Value = TypeVar("_Value")


class Errands:
    """Use it on the audio loop's thread. `wake` is called on the other."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake = wake
        self._waiting: dict[Future[Any], Callable[[Future[Any]], list[Message]]] = {}

    def add(self, work: Future[_Value], then: Callable[[Future[_Value]], list[Message]]) -> None:
        self._waiting[work] = then
        work.add_done_callback(lambda _: self._wake())

    def collect(self) -> list[Message]:
        """What follows from those that are done."""
        done = [work for work in self._waiting if work.done()]
        return [message for work in done for message in self._waiting.pop(work)(work)]

    def finish(self) -> list[Message]:
        wait(self._waiting)
        return self.collect()
