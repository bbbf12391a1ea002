"""Summaries on their way from the audio loop to the store, held for as long as the disk refuses."""

import threading
from collections import deque
from collections.abc import Callable, Iterator

from voxgauge.messages import Summary
from voxgauge.store import Origin

MOST_UNSAVED = 10_000
_BATCH = 500

_Entry = tuple[Summary, Origin]


class Backlog:
    """One thread adds and another writes. Neither holds the lock while the disk works."""

    def __init__(self) -> None:
        self._summaries: deque[_Entry] = deque()
        self._drafts: dict[str, _Entry] = {}
        self._in_hand: list[_Entry] = []  # Being written, or refused by the last attempt.
        self._lock = threading.Lock()
        self.dropped = 0

    def __len__(self) -> int:
        return len(self._in_hand) + len(self._summaries)

    @property
    def waiting(self) -> bool:
        return bool(len(self) or self._drafts)

    def add(self, summary: Summary, origin: Origin) -> None:
        with self._lock:
            self._drafts.pop(summary.id, None)
            self._summaries.append((summary, origin))
            if len(self) > MOST_UNSAVED:
                self._summaries.popleft()
                self.dropped += 1

    def draft(self, summaries: list[Summary], origin: Origin) -> None:
        with self._lock:
            self._drafts |= {summary.id: (summary, origin) for summary in summaries}

    def batches(self) -> Iterator[tuple[list[Summary], Origin]]:
        """A batch counts as written only when the next one is asked for."""
        while self._in_hand or self._summaries:
            with self._lock:
                if not self._in_hand:
                    self._in_hand = self._take()
            yield [summary for summary, _ in self._in_hand], self._in_hand[0][1]
            self._in_hand = []

    def save_drafts(self, save: Callable[[list[_Entry]], None]) -> None:
        with self._lock:
            drafts = list(self._drafts.values())
        if drafts:
            save(drafts)
            with self._lock:
                self._drafts = {
                    key: draft for key, draft in self._drafts.items() if draft not in drafts
                }

    def _take(self) -> list[_Entry]:
        """The oldest, as far as they share an origin."""
        waiting = self._summaries
        batch = [waiting.popleft()]
        while waiting and waiting[0][1] == batch[0][1] and len(batch) < _BATCH:
            batch.append(waiting.popleft())
        return batch
