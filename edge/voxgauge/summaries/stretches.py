"""How the score runs through one minute or session, for each kind of speech."""

from voxgauge.results import Result, Share, SpeechKind, Stretch, add_share
from voxgauge.summaries.speech_kinds import KindSorter

_SHORTEST_STRETCH_S = 15.0
_MOST_STRETCHES = 24


class CourseTally:
    """Doubles the length of its stretches as time goes on, so its memory is constant."""

    def __init__(self, start_s: float) -> None:
        self._start_s = start_s
        self._sorter = KindSorter()
        self._stretch_s = _SHORTEST_STRETCH_S
        self._shares: dict[tuple[int, SpeechKind], Share] = {}

    def add(self, result: Result) -> None:
        self._count(self._sorter.add(result))

    def finish(self, end_s: float) -> list[Stretch]:
        """The stretches that have scored speech, in order."""
        self._count(self._sorter.flush())
        stretches: dict[int, dict[SpeechKind, Share]] = {}
        for (index, kind), share in sorted(self._shares.items()):
            stretches.setdefault(index, {})[kind] = share
        return [
            Stretch(
                start_s=index * self._stretch_s,
                end_s=min((index + 1) * self._stretch_s, end_s - self._start_s),
                kinds=kinds,
            )
            for index, kinds in stretches.items()
        ]

    def _count(self, settled: list[tuple[SpeechKind, Result]]) -> None:
        for kind, result in settled:
            if result.score is not None:
                middle_s = max(result.offset_s - result.speech_s / 2 - self._start_s, 0)
                while middle_s >= _MOST_STRETCHES * self._stretch_s:
                    self._double()
                key = int(middle_s // self._stretch_s), kind
                add_share(self._shares, key, Share(result.score, result.speech_s))

    def _double(self) -> None:
        finer, self._shares = self._shares, {}
        self._stretch_s *= 2
        for (index, kind), share in finer.items():
            add_share(self._shares, (index // 2, kind), share)
