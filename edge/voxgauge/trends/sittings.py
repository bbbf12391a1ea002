"""The course of a session or a recording, which shows fatigue."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev

import numpy as np
from msgspec.structs import replace

from voxgauge.messages import Summary
from voxgauge.results import Share, Stretch, by_kind, pool
from voxgauge.store import queries
from voxgauge.store.totals import kinds_by_prompt
from voxgauge.trends.records import Fatigue, Sitting
from voxgauge.trends.variation import student_t

_LEAST_THIRD_S = 10.0
_FEWEST_SITTINGS = 5
_HEARING_FIGURES = ("left", "right", "mbstoi", "hasqi")
_HEARING_CONDITIONS = (
    *("hearing_loss", "full_scale_db_spl", "method", "dead_ear"),
    *("reference", "sentence", "snr"),
)
HEARING_FIELDS = (*_HEARING_FIGURES, *_HEARING_CONDITIONS, "comparison")


def build_sitting(stored: queries.Sitting) -> Sitting:
    """From a session's one summary, or a recording's minutes in order."""
    summaries = stored.summaries
    first = summaries[0]
    course = first.course or [
        Stretch(
            start_s=(each.start - first.start).total_seconds(),
            end_s=(each.end - first.start).total_seconds(),
            kinds=each.kinds,
        )
        for each in summaries
        if each.kinds
    ]
    course = [replace(each, kinds=kinds_by_prompt(first, each.kinds)) for each in course]
    score = _mean(summaries, "score")
    hearing: dict[str, float | str | None] = {}
    if first.hearing_loss is not None:
        hearing = {name: _mean(summaries, name) for name in _HEARING_FIGURES}
        hearing |= {name: getattr(first, name) for name in _HEARING_CONDITIONS}
        hearing["comparison"] = stored.comparison
    return Sitting(
        id=stored.id,
        kind=stored.kind,
        task=stored.task,
        start=stored.start,
        timed=stored.timed,
        duration_s=stored.duration_s,
        label=stored.name,
        microphone=stored.microphone,
        model_version=stored.model_version,
        counted=stored.counted,
        not_counted=stored.not_counted,
        score=score,
        reason=first.reason if score is None else None,
        speech_s=sum(each.speech_s for each in summaries),
        kinds=by_kind(course),
        unscored_s=stored.totals.left_out_s,
        measures=stored.totals.measures(),
        hearing=hearing,
        course=course,
        late_change=late_change(course),
    )


def late_change(course: Sequence[Stretch]) -> float | None:
    """The last third less the first, of the kind of speech there is most of."""
    if not (kinds := by_kind(list(course))):
        return None
    kind = max(kinds, key=lambda kind: kinds[kind].speech_s)
    shares = [stretch.kinds[kind] for stretch in course if kind in stretch.kinds]
    third_s = kinds[kind].speech_s / 3
    if len(shares) < 3 or third_s < _LEAST_THIRD_S:
        return None
    return _opening(shares[::-1], third_s) - _opening(shares, third_s)


def fatigue(sittings: Sequence[Sitting]) -> Fatigue | None:
    """One sitting's change is mostly the luck of its sentences, so it takes several to tell."""
    changes = [
        each.late_change for each in sittings if each.counted and each.late_change is not None
    ]
    if len(changes) < _FEWEST_SITTINGS:
        return None
    mean, error = fmean(changes), stdev(changes) / math.sqrt(len(changes))
    margin = float(student_t(1.96, np.array(len(changes) - 1.0))) * error
    return Fatigue(change=mean, interval=(mean - margin, mean + margin), sittings=len(changes))


def _opening(shares: Sequence[Share], length_s: float) -> float:
    """The score of the first `length_s` of speech."""
    taken = []
    for share in shares:
        if length_s > 0:
            taken.append(Share(share.score, min(share.speech_s, length_s)))
            length_s -= share.speech_s
    return pool(*taken).score


def _mean(summaries: Sequence[Summary], name: str) -> float | None:
    known = [
        (value, each.speech_s) for each in summaries if (value := getattr(each, name)) is not None
    ]
    if len(known) < 2:
        return known[0][0] if known else None
    values, seconds = zip(*known, strict=True)
    return fmean(values, seconds if any(seconds) else None)
