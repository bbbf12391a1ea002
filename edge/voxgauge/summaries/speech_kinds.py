"""Tells single words from connected speech, which one speaker scores differently on."""

from collections import deque

from voxgauge.results import Result, SpeechKind

# Speech is connected where some span this long holds this much of it. Unlike an utterance's
# length, that survives the pauses inside a dysarthric sentence. Chosen on TORGO.
_SPAN_S = 2.85
_CONNECTED_S = 1.7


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
