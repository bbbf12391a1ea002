"""Decides, hop by hop, when a model has enough speech to judge."""

from collections.abc import Collection
from itertools import compress

from msgspec import Struct

from voxgauge.gate.detector import WINDOW_STEPS, Speech
from voxgauge.results import Reason

LOWEST_SNR_DB = 4.0
# All in steps of 64 ms.
_SHORTEST_WORD = 3
_ENOUGH_WHILE_SPEAKING = 14
_PAUSE = 2
_UTTERANCE_GAP = 12
_UNDECIDED = 8


class Admission(Struct, frozen=True):
    """Speech that is due for a result."""

    new_steps: int
    utterance_steps: int  # Since the utterance began.
    reason: Reason | None


class SpeechTracker:
    """Counts each step of speech once, and waits for a word to end rather than judge half of it."""

    def __init__(self, hop_steps: int, gates: Collection[Reason]) -> None:
        self._hop_steps = hop_steps
        self._gates = gates
        self._counted_until = 0
        self._last_speech = -WINDOW_STEPS
        self._utterance_start = 0

    def dismiss(self, now: int) -> None:
        """The window has no speech. Only its newest steps may yet turn out to begin a word."""
        self._counted_until = max(self._counted_until, now - _UNDECIDED)

    def admit(self, speech: Speech, now: int, *, final: bool) -> Admission | None:
        """What to judge in the window that ends at step `now`; `final` means no more will come."""
        spoken = list(compress(range(now - WINDOW_STEPS, now), speech.steps.tolist()))
        new = [step for step in spoken if step >= self._counted_until]
        if not new:
            return None
        still_speaking = new[-1] >= now - _PAUSE
        can_wait = not final and new[0] >= now + self._hop_steps - WINDOW_STEPS + _PAUSE
        if still_speaking and can_wait and len(spoken) < _ENOUGH_WHILE_SPEAKING:
            return None
        if new[0] - self._last_speech > _UTTERANCE_GAP:
            self._utterance_start = new[0]
        self._counted_until, self._last_speech = now, new[-1]
        faults: dict[Reason, bool] = {
            "clipped": speech.clipped,
            "too_noisy": speech.snr_db < LOWEST_SNR_DB,
            "too_short": len(spoken) < _SHORTEST_WORD,
        }
        reason = next(
            (gate for gate, fault in faults.items() if fault and gate in self._gates), None
        )
        return Admission(len(new), now - self._utterance_start, reason)
