"""Sorts days into series that compare like with like."""

from array import array
from collections import defaultdict
from datetime import date
from itertools import product
from typing import get_args

import numpy as np

from voxgauge.measures import MEASURES, SPOKEN_TASKS, TASKS, Task, measures_of
from voxgauge.messages import Basis
from voxgauge.results import SpeechKind
from voxgauge.store.totals import Totals, series_name
from voxgauge.trends.losses import Losses
from voxgauge.trends.records import Series
from voxgauge.trends.rules import CLARITY, rule_for
from voxgauge.trends.variation import Days, Indices, Values
from voxgauge.trends.verdicts import judge

# Up to a quarter of one kind of speech passes for the other, and must not count as that exercise.
_LEAST_TO_OTHER_KIND = 0.5
_LEAST_S = 0.1
_BASES: tuple[Basis, ...] = get_args(Basis)
_KINDS: tuple[SpeechKind, ...] = ("connected", "words")
_RIVALS = {
    series_name(basis, kind): series_name(basis, other)
    for basis in _BASES
    for kind, other in (_KINDS, _KINDS[::-1])
}
_JUDGED = {
    task: [name for name, measure in measures_of(task).items() if measure.verdict] for task in TASKS
}
_Columns = defaultdict[tuple[Task, str, str], "array[float]"]


class SeriesBuilder:
    """Takes one baseline's days in order, and keeps only the figures that verdicts need."""

    def __init__(self) -> None:
        # Each holds a day's number and two figures, for one day after another.
        self._columns: _Columns = defaultdict(lambda: array("d"))

    def add(self, day: date, task: Task, totals: Totals) -> None:
        number, scores, columns = day.toordinal(), totals.scores, self._columns
        kept_s: dict[str, float] = dict.fromkeys(_BASES, 0.0)
        for name, share in scores.items():
            basis, _, kind = name.partition("/")
            kept_s[basis] += share.speech_s
            # What is read is sorted by its prompt, which leaves no doubt.
            rival = None if task == "reading" else scores.get(_RIVALS[name])
            if share.speech_s >= (_LEAST_TO_OTHER_KIND * rival.speech_s if rival else _LEAST_S):
                columns[task, basis, kind].fromlist([number, share.score, share.speech_s])
        for basis, parts in totals.measured.items():
            for name in _JUDGED[task]:
                if (part := parts.get(name)) and part.seconds >= _LEAST_S:
                    columns[task, basis, name].fromlist([number, *part])
        for basis in totals.heard_s.keys() | totals.lost_s.keys():
            heard_s, lost_s = totals.heard_s.get(basis, 0.0), totals.lost_s.get(basis, 0.0)
            used_s = kept_s[basis] if task in SPOKEN_TASKS else max(heard_s - lost_s, 0)
            if used_s or lost_s:
                columns[task, basis, "losses"].fromlist([number, used_s, lost_s])

    def series(self, since: date) -> list[Series]:
        """Clarity comes first. Points before `since` are left out, except each series' latest."""
        clarity: list[Series | None] = []
        measures: list[Series | None] = []
        for task, basis in product(TASKS, _BASES):
            heard = self._column(task, basis, "losses")
            losses = Losses(*heard) if heard else None
            clarity += [self._series(task, basis, kind, None, losses, since) for kind in _KINDS]
            found = {
                name: self._series(task, basis, None, name, losses, since) for name in _JUDGED[task]
            }
            if _calibrated(found["level_db_spl"], found["level_dbfs"]):
                del found["level_dbfs"]
            measures += found.values()
        return [each for each in (*clarity, *measures) if each]

    def _series(
        self,
        task: Task,
        basis: Basis,
        kind: SpeechKind | None,
        measure: str | None,
        losses: Losses | None,
        since: date,
    ) -> Series | None:
        subject = str(measure or kind)
        if not (column := self._column(task, basis, subject)):
            return None
        days = Days(*column, rule_for(MEASURES[measure], task) if measure else CLARITY)
        baseline, points, standing = judge(days, losses, since, clarity=measure is None)
        return Series(
            name=f"{basis}/{subject}",
            task=task,
            basis=basis,
            speech_kind=kind,
            measure=measure,
            baseline=baseline,
            points=points,
            standing=standing,
        )

    def _column(
        self, task: Task, basis: str, subject: str
    ) -> tuple[Indices, Values, Values] | None:
        if not (column := self._columns.get((task, basis, subject))):
            return None
        numbers, first, second = np.array(column).reshape(-1, 3).T
        return numbers.astype(np.int64), first, second


def _calibrated(loudness: Series | None, level: Series | None) -> bool:
    """Whether loudness in dB SPL can stand in for the level, which also follows the gain."""
    if not (loudness and level) or loudness.points[-1].day < level.points[-1].day:
        return False
    return loudness.points[-1].days_needed <= level.points[-1].days_needed
