"""Sums up a whole recording, with the code that sums up live speech."""

import math
import uuid
from collections.abc import Callable, Iterable
from datetime import datetime

import numpy as np
from msgspec.structs import replace

from voxgauge.messages import Summary
from voxgauge.results import Outcome, Task, VoiceMeasures
from voxgauge.scoring.scorer import Scorer
from voxgauge.scoring.verdict import Verdict, conclude
from voxgauge.summaries.summarizer import Session, Summarizer


def summarize(
    scorer: Scorer,
    blocks: Iterable[np.ndarray],
    sample_rate: float,
    *,
    stream_id: str,
    time_at: Callable[[float], datetime],
    task: Task = "speech",
    prompt: str | None = None,
) -> list[Summary]:
    """Free speech gives its minutes, and another task one session, for each model.

    `scorer` must include declined results. Afterwards it has the recording's `learned_profile`.
    """
    scorer.reset(sample_rate)
    scorer.set_task(task, prompt)
    summarizer = Summarizer(scorer.specs, stream_id, time_at, scorer.conditions)
    if task != "speech":
        session = Session(
            id=str(uuid.uuid5(uuid.NAMESPACE_OID, stream_id)),
            ends_at_s=math.inf,
            conditions=scorer.conditions,
            prompt=prompt,
        )
        summarizer.cut(0.0, session)
    summaries = [each for block in blocks for each in summarizer.add(scorer.push(block))]
    summaries += summarizer.add(scorer.flush())
    if summarizer.session:
        return summarizer.cut(scorer.offset_s, ended_by="input", outcome=scorer.outcome())
    summaries += summarizer.advance(scorer.offset_s) + summarizer.cut(scorer.offset_s)
    outcome = scorer.outcome()
    return [judged(each, outcome) for each in summaries]


def judged(minute: Summary, outcome: Outcome | None) -> Summary:
    """With what only the whole recording shows, such as a second voice."""
    if outcome is None or minute.method or not (outcome.reason or outcome.unfamiliar_voice):
        return minute
    verdict, measures = (
        kind(**{name: getattr(minute, name) for name in kind.__struct_fields__})
        for kind in (Verdict, VoiceMeasures)
    )
    assert isinstance(verdict, Verdict) and isinstance(measures, VoiceMeasures)
    kinds = {} if outcome.reason else minute.kinds
    return replace(minute, kinds=kinds, **conclude(verdict, measures, outcome))
