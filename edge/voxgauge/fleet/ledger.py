"""Which of a device's summaries have yet to arrive, and when to ask for them. No I/O.

Asking for too much costs only traffic, since summaries are kept by `id`. So whenever the
numbering is in doubt, it starts afresh and everything is asked for.
"""

from datetime import datetime, timedelta

from msgspec import Struct

_FIRST_WAIT = timedelta(seconds=20)  # Under the 30 s between two `health` messages.
_LONGEST_WAIT = timedelta(days=7)
_MOST_GAPS = 100


class Ledger(Struct, kw_only=True):
    generation: int = 1  # Counts up each time that the device's `seq` starts again.
    store_id: str | None = None
    newest_seq: int = 0
    gaps: list[tuple[int, int]] = []  # In order, each with its first and last `seq`.
    asks: int = 0  # Since the gaps last changed.
    ask_after: datetime | None = None
    revisions: int | None = 0  # Replacements and removals received. An older collector leaves None.

    def lacks(self, seq: int) -> bool:
        return any(first <= seq <= last for first, last in self.gaps)

    def receive(self, seq: int, now: datetime) -> None:
        if seq > self.newest_seq:
            self._expect(seq - 1, now)
            self.newest_seq = seq
            return
        if self.lacks(seq):
            self.gaps = [*self._gaps_within(1, seq - 1), *self._gaps_within(seq + 1)]
            self.asks = 0
            self._limit_gaps()
        if not self.gaps:
            self.ask_after = None
        elif self.ask_after:
            # An answer is still arriving, and asking again would send it back to its start.
            self.ask_after = max(self.ask_after, now + _FIRST_WAIT)

    def restart(self, now: datetime) -> None:
        """The device has a new store, or an old one from a backup."""
        self.generation += 1
        self.store_id, self.newest_seq, self.gaps, self.revisions = None, 0, [], 0
        self._hurry(now)

    def note_store(self, store_id: str, now: datetime) -> None:
        if self.store_id not in (None, store_id):
            self.restart(now)
        self.store_id = store_id

    def note_sent(self, first_seq: int, last_seq: int, now: datetime) -> None:
        """The device holds only these summaries, and has sent them all."""
        self._expect(last_seq, now)
        self.newest_seq, self.gaps = last_seq, self._gaps_within(first_seq, last_seq)

    def note_revised(self, count: int, first_seq: int | None, now: datetime) -> None:
        """The device has sent this many revisions, none of them before `first_seq`.

        A lost one leaves no gap in `seq`, so everything that it could have been is asked for.
        """
        if first_seq and first_seq <= self.newest_seq and count > (self.revisions or 0):
            self.gaps = [*self._gaps_within(1, first_seq - 1), (first_seq, self.newest_seq)]
            self._limit_gaps()
            self._hurry(now)
        self.revisions = count

    def ask(self, now: datetime) -> int | None:
        """The `from_seq` to ask for, if it is time. Each fruitless try makes the wait longer."""
        if not self.gaps or (self.ask_after and now < self.ask_after):
            return None
        self.ask_after = now + min(_FIRST_WAIT * 4 ** min(self.asks, 10), _LONGEST_WAIT)
        self.asks += 1
        return self.gaps[0][0]

    def _expect(self, last_seq: int, now: datetime) -> None:
        if last_seq > self.newest_seq:
            self.gaps.append((self.newest_seq + 1, last_seq))
            self._limit_gaps()
            self._hurry(now)

    def _hurry(self, now: datetime) -> None:
        self.asks = 0
        if self.ask_after:
            self.ask_after = min(self.ask_after, now + _FIRST_WAIT)

    def _gaps_within(self, low: int, high: int | None = None) -> list[tuple[int, int]]:
        high = self.newest_seq if high is None else high
        clipped = [(max(first, low), min(last, high)) for first, last in self.gaps]
        return [(first, last) for first, last in clipped if first <= last]

    def _limit_gaps(self) -> None:
        if len(self.gaps) > _MOST_GAPS:
            self.gaps[-2:] = [(self.gaps[-2][0], self.gaps[-1][1])]
