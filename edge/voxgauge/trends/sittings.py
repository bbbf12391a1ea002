"""The course of a session or a recording, which shows fatigue."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev
from zoneinfo import ZoneInfo

import numpy as np
from msgspec import Struct

from voxgauge.messages import Summary
from voxgauge.results import Share, Stretch, by_kind, pool
from voxgauge.store.totals import Totals
from voxgauge.trends.comparison import student_t
from voxgauge.trends.records import Fatigue, Sitting

_LEAST_THIRD_S = 10.0
_FEWEST_SITTINGS = 5


class Stored(Struct, frozen=True):
    """A summary, and what the store knows about it."""

    summary: Summary
    microphone: str
    counted: bool


def build_sitting(parts: Sequence[Stored], zone: ZoneInfo) -> Sitting:
    """From a session's one summary, or a recording's minutes in order."""
    summaries = [part.summary for part in parts]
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
    kinds = by_kind(course)
    totals = Totals.sum(Totals.of_summary(each, "practice", 1.0) for each in summaries)
    return Sitting(
        start=first.start.astimezone(zone),
        duration_s=(summaries[-1].end - first.start).total_seconds(),
        label=first.label,
        microphone=parts[0].microphone,
        model_version=first.model_version,
        counted=any(part.counted for part in parts),
        score=pool(*kinds.values()).score if kinds else None,
        speech_s=sum(each.speech_s for each in summaries),
        kinds=kinds,
        unscored_s=totals.left_out_s,
        measures=totals.measures(),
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
