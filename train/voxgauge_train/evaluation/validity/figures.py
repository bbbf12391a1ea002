"""A measured figure with its interval and its bound, and the statistics behind such figures."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from msgspec import Struct

from voxgauge_train.evaluation.bootstrap import interval

GRADES = {"typical": 0, "mild": 1, "moderate": 2, "severe": 3}
MARKED = ["moderate", "severe"]


class Finding(Struct, frozen=True):
    measure: str
    value: float
    interval: tuple[float, float] | None = None
    least: float | None = None
    most: float | None = None

    @property
    def met(self) -> bool:
        above = self.least is None or self.value >= self.least
        return above and (self.most is None or self.value <= self.most)


def resampled(
    measure: str, statistic: Callable[[pd.DataFrame], float], table: pd.DataFrame, **bound: float
) -> Finding:
    """`table` is indexed by speaker."""
    if table.empty:
        return Finding(measure, np.nan)
    return Finding(measure, float(statistic(table)), interval(statistic, table), **bound)


def share_scored(measure: str, clips: pd.DataFrame, **bound: float) -> Finding:
    table = clips.set_index("speaker")[["score"]]
    return resampled(measure, lambda table: table.score.notna().mean(), table, **bound)


def r_with_severity(speakers: pd.DataFrame) -> float:
    """Signed so that a score which falls with severity is positive."""
    grades = speakers.label.map(GRADES)
    if grades.nunique() < 2 or speakers.score.nunique() < 2:
        return np.nan
    return -float(np.corrcoef(grades, speakers.score)[0, 1])


def gap(speakers: pd.DataFrame) -> float:
    typical, severe = (speakers.score[speakers.label == label] for label in ("typical", "severe"))
    return float(typical.mean() - severe.mean())


def auc(table: pd.DataFrame, clearer: list[str], less_clear: list[str]) -> float:
    high, low = (table.score[table.label.isin(side)].to_numpy() for side in (clearer, less_clear))
    if not len(high) or not len(low):
        return np.nan
    return float(np.mean(np.sign(high[:, None] - low)) + 1) / 2
