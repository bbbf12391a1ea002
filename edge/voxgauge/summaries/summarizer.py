"""Cuts the stream into minutes and sessions that never overlap, and sums each one up."""

import uuid
from collections.abc import Callable, Iterable, Mapping
from copy import copy, deepcopy
from datetime import datetime, timedelta
from typing import Any, get_args

from msgspec import Struct
from msgspec.structs import asdict

from voxgauge.hearing import Target
from voxgauge.messages import Ending, Interruption, Summary
from voxgauge.models.spec import ModelSpec
from voxgauge.results import Conditions, Outcome, Result, Task, by_kind
from voxgauge.scoring.verdict import Tally, conclude
from voxgauge.summaries.stretches import CourseTally
from voxgauge.voice.totals import MeasureTally

MINUTE_S = 60.0
# Stored ids depend on this value.
_ID_NAMESPACE = uuid.UUID("0d6a4c0e-6f0b-4f57-9d0c-7b1f6f1c52a3")
# A step back of the clock up to this size is drift being corrected, not a jump.
_DRIFT = timedelta(seconds=5)
_ONE_SAMPLE_S = 1 / 8000  # At the lowest rate.
_MOST_MISSED_SHARE = 0.02
# Part of a sentence can score far above the whole of it.
_UNRATED_TRIAL = {"score": None, "left": None, "right": None, "reason": "cut_short"}
_NO_CONDITIONS = Conditions()


class Session(Struct, kw_only=True):
    id: str
    label: str | None = None
    ends_at_s: float
    conditions: Conditions
    limit_at_s: float | None = None  # Without a set duration, speech puts the end off until here.
    task: Task | None = None  # None if none was named, which counts as free speech.
    prompt: str | None = None
    reference: str | None = None
    target: Target | None = None
    sentence: str | None = None
    snr: float | None = None
    missed_s: float = 0.0  # Muted or lost.
    ended_by: Ending | None = None

    def timed_out(self, offset_s: float) -> bool:
        return self.limit_at_s is not None and offset_s > self.limit_at_s - _ONE_SAMPLE_S


class Summarizer:
    """`stream_id` names the device and the recording; summaries' ids are derived from it."""

    def __init__(
        self,
        specs: Mapping[str, ModelSpec],
        stream_id: str,
        time_at: Callable[[float], datetime],
        conditions: Conditions = _NO_CONDITIONS,
        target: Target | None = None,
    ) -> None:
        self._usual_conditions, self._usual_target = conditions, target
        self._specs, self._stream_id, self._time_at = specs, stream_id, time_at
        self._last_end: datetime | None = None
        self._begin(0.0, None)

    def add(self, results: Iterable[Result]) -> list[Summary]:
        """Take results in order of time, and return the minutes that they leave behind."""
        summaries = []
        for result in results:
            summaries += self.advance(result.offset_s)
            self._tallies[result.model].add(result)
            self._measures[result.model].add(result)
            if self._specs[result.model].kind == "speech":  # Only a speaker has kinds of speech.
                self._courses[result.model].add(result)
            checked = result.enrolled or result.reason == "other_speaker"
            if checked or result.score is not None:
                self._enrolled[result.model].add(checked)
        return summaries

    def advance(self, offset_s: float) -> list[Summary]:
        """Close the minute if it ends before `offset_s`. No earlier result may follow."""
        summaries = []
        while self.session is None and offset_s > self.start_s + MINUTE_S:
            summaries += self.cut(self.start_s + MINUTE_S)
        return summaries

    def cut(
        self,
        offset_s: float,
        session: Session | None = None,
        *,
        ended_by: Ending | None = None,
        outcome: Outcome | None = None,
    ) -> list[Summary]:
        """Close the current minute or session here, and begin `session` or a new minute."""
        start, end = self._time_at(self.start_s), self._time_at(offset_s)
        if self._last_end is not None and start < self._last_end < start + _DRIFT:
            start, end = self._last_end, max(end, self._last_end)
        self._last_end = end
        summaries = [
            Summary(
                time=end,
                start=start,
                end=end,
                **self._identity(spec),
                **self._findings(spec, offset_s, outcome) | self._ending(spec, offset_s, ended_by),
            )
            for spec in self._specs.values()
        ]
        self._begin(offset_s, session)
        return [each for each in summaries if each.session or each.speech_s or each.unscored_s]

    def so_far(self, offset_s: float, outcome: Outcome | None) -> list[Summary]:
        """What is to be kept of the session if the process dies now."""
        twin = copy(self)
        twin._courses = deepcopy(self._courses)
        return twin.cut(offset_s, ended_by="crash", outcome=outcome)

    def _begin(self, offset_s: float, session: Session | None) -> None:
        self.session = session
        self.conditions = session.conditions if session else self._usual_conditions
        self.target = session.target if session else self._usual_target
        self.start_s = offset_s
        self._tallies = {name: Tally(spec.scale) for name, spec in self._specs.items()}
        self._measures = {name: MeasureTally() for name in self._specs}
        self._courses = {name: CourseTally(offset_s) for name in self._specs}
        self._enrolled: dict[str, set[bool]] = {name: set() for name in self._specs}

    def _identity(self, spec: ModelSpec) -> dict[str, Any]:
        session = self.session
        period = session.id if session else f"{self.start_s:.3f}"
        name = f"{self._stream_id}/{spec.name}/{spec.version}/{period}"
        # The same recording has another score for another listener.
        echo = asdict(self.conditions) if spec.kind == "hearing" else {}
        name += "".join(f"/{value}" for value in echo.values())
        return echo | {
            "id": str(uuid.uuid5(_ID_NAMESPACE, name)),
            "kind": "session" if session else "minute",
            "model": spec.name,
            "model_version": spec.version,
            "session": session.id if session else None,
            "label": session.label if session else None,
        }

    def _findings(self, spec: ModelSpec, end_s: float, outcome: Outcome | None) -> dict[str, Any]:
        name, speaking = spec.name, spec.kind == "speech"
        verdict, measures = self._tallies[name].verdict(), self._measures[name].measures()
        found = conclude(verdict, measures, outcome if speaking else None)
        course = self._courses[name].finish(end_s) if found["score"] is not None else []
        return found | {
            "speaker": "enrolled" if self._enrolled[name] == {True} else "unverified",
            "kinds": by_kind(course),
            "course": course if self.session else [],
            "method": None if speaking else "blind",
            "target": None if speaking else self.target,
        }

    def _ending(self, spec: ModelSpec, end_s: float, ended_by: Ending | None) -> dict[str, Any]:
        if (session := self.session) is None:
            return {}
        missed = session.missed_s > _MOST_MISSED_SHARE * (end_s - self.start_s)
        cut_short = missed or ended_by in get_args(Interruption)
        ending = {
            "timed_out": session.timed_out(end_s),
            "ended_by": ended_by,
            "cut_short": cut_short,
        }
        if spec.kind == "speech":
            return ending | {"prompt": session.prompt}
        return {
            **ending,
            **(_UNRATED_TRIAL if cut_short else {}),
            **({"method": "haspi", "target": None} if session.reference else {}),
            "reference": session.reference,
            "sentence": session.sentence,
            "snr": session.snr,
        }
