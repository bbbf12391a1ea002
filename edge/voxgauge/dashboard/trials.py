"""What the page of trials asks to have worked out. It sends the trials that the device listed."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from voxgauge.messages import Points
from voxgauge.results import Side

MOST_TRIALS = 5000
LARGEST_ANALYSIS_BYTES = 4 << 20
FILE_NAMES = {"page": "voxgauge-comparison.html", "csv": "voxgauge-trials.csv"}
_Text = Annotated[str, Meta(max_length=1000)]
_Index = Annotated[float, Meta(ge=-1, le=2)]


class ListedTrial(Struct, frozen=True, kw_only=True):
    """Its fields are the columns of the CSV, under the names that `voxgauge compare` looks for."""

    start: datetime
    label: _Text | None = None
    sentence: _Text | None = None
    snr: Annotated[float, Meta(ge=-200, le=200)] | None = None
    score: Points | None = None
    left: Points | None = None
    right: Points | None = None
    mbstoi: _Index | None = None
    hasqi: _Index | None = None
    reason: _Text | None = None
    dead_ear: Side | None = None
    hearing_loss: _Text | None = None
    method: _Text | None = None
    reference: _Text | None = None
    target: _Text | None = None
    full_scale_db_spl: float | None = None
    level_dbfs: float | None = None
    level_db_spl: float | None = None
    delay_ms: float | None = None
    speech_s: float | None = None
    ended_by: _Text | None = None
    comparison: _Text | None = None
    model: _Text | None = None
    model_version: _Text | None = None
    session: _Text | None = None


class TrialAnalysis(Struct, tag=True):
    trials: Annotated[list[ListedTrial], Meta(min_length=1, max_length=MOST_TRIALS)]
    output: Literal["view", "page", "csv"] = "view"
    baseline: _Text | None = None
    measure: Literal["score", "left", "right", "mbstoi", "hasqi"] = "score"
