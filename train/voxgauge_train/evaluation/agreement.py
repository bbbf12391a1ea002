"""How closely scores follow continuous ratings."""

import numpy as np
import pandas as pd
from msgspec import Struct

from voxgauge_train.errors import CorpusError
from voxgauge_train.evaluation.bootstrap import interval


class Agreement(Struct, frozen=True, kw_only=True):
    """A correlation is negative where a higher rating means less clear speech."""

    clips: int
    speakers: int
    clip_r: float
    speaker_r: float
    speaker_rank_r: float
    speaker_r_interval: tuple[float, float] | None

    def __str__(self) -> str:
        span = self.speaker_r_interval
        return (
            f"r {self.speaker_r:.2f}"
            + (" ({:.2f} to {:.2f})".format(*span) if span else "")
            + f" and rank correlation {self.speaker_rank_r:.2f} over {self.speakers} speakers;"
            f" r {self.clip_r:.2f} over {self.clips} clips"
        )


def agreement(table: pd.DataFrame) -> Agreement:
    """`table` has a `speaker`, a `rating` and a `score` for each clip, which may be missing."""
    scored = table.dropna(subset="score")
    if scored.rating.nunique() < 2:
        raise CorpusError("the scored clips need at least two different ratings")
    speakers = scored.groupby("speaker")[["rating", "score"]].mean()
    return Agreement(
        clips=len(scored),
        speakers=len(speakers),
        clip_r=_r(scored),
        speaker_r=_r(speakers),
        speaker_rank_r=_r(speakers.rank()),
        speaker_r_interval=interval(_r, speakers),
    )


def _r(table: pd.DataFrame) -> float:
    if min(np.ptp(table.rating), np.ptp(table.score)) == 0:
        return np.nan
    return float(np.corrcoef(table.rating, table.score)[0, 1])
