"""Tells single words from connected speech, which one speaker scores differently on."""

from collections import deque
from collections.abc import Mapping
from typing import Literal, TypeVar

from msgspec import Struct

from voxgauge.results import Result

SpeechKind = Literal["words", "connected"]
# Speech is connected where some span this long holds this much of it. Unlike an utterance's
# length, that survives the pauses inside a dysarthric sentence. Chosen on TORGO.
_SPAN_S = 2.85
_CONNECTED_S = 1.7

_Key = TypeVar("_Key")


class Share(Struct, frozen=True):
    """Some scored speech."""

    score: float
    speech_s: float


def add_share(shares: dict[_Key, Share], key: _Key, share: Share) -> None:
    if share.speech_s > 0:
        shares[key] = pool(shares[key], share) if key in shares else share


def pool(*shares: Share) -> Share:
    speech_s = sum(share.speech_s for share in shares)
    mean = sum(share.score * share.speech_s for share in shares) / speech_s
    return Share(min(mean, 100.0), speech_s)  # Rounding can carry a mean of 100s past 100.


def mostly_connected(shares: Mapping[SpeechKind, Share]) -> bool:
    seconds = {kind: share.speech_s for kind, share in shares.items()}
    return seconds.get("connected", 0) > seconds.get("words", 0)


class KindSorter:
    """Holds each result until the speech after it is known. Give it one model's, in order."""

    def __init__(self) -> None:
        self._span: deque[Result] = deque()
        self._connected_until_s = -1.0

    def add(self, result: Result) -> list[tuple[SpeechKind, Result]]:
        """Returns the earlier results whose kind is now settled."""
        if not result.speech_s or result.reason in ("other_speaker", "no_speech"):
            return []
        settled = self._release(result.offset_s - _SPAN_S)
        self._span.append(result)
        if sum(each.speech_s for each in self._span) >= _CONNECTED_S:
            self._connected_until_s = result.offset_s
        return settled

    def flush(self) -> list[tuple[SpeechKind, Result]]:
        return self._release(float("inf"))

    def _release(self, until_s: float) -> list[tuple[SpeechKind, Result]]:
        settled: list[tuple[SpeechKind, Result]] = []
        while self._span and self._span[0].offset_s <= until_s:
            result = self._span.popleft()
            connected = result.offset_s <= self._connected_until_s
            settled.append(("connected" if connected else "words", result))
        return settled
