"""Turns blocks into scores, minutes and sessions. It has no clock, socket or disk of its own."""

import math
import uuid
from collections import defaultdict, deque
from collections.abc import Callable
from datetime import datetime
from typing import Any

import numpy as np
from msgspec.structs import asdict, replace

from voxgauge.errors import SettingsError
from voxgauge.features import SAMPLE_RATE
from voxgauge.hearing import HearingLoss, parse_target
from voxgauge.messages import (
    Command,
    Ending,
    Message,
    Score,
    SessionState,
    Summary,
    Unscored,
    Voice,
)
from voxgauge.profile import Profile
from voxgauge.results import Reason, Result
from voxgauge.scoring.scorer import Collector, Scorer
from voxgauge.sources import Block
from voxgauge.summaries.hindsight import revised
from voxgauge.summaries.summarizer import Session, Summarizer
from voxgauge.tasks import check_task

# The resampler holds a few milliseconds back, so a hop's result can come just after its end.
_RECHECK_S = 0.004
_PULSE_S = 0.1
_MOST_MINUTES = 2000


class Sessions:
    """`scorer` must include declined results, since they mark the passing of time.

    A `recording` is checked for its voices as a whole, as an import is.
    """

    def __init__(
        self,
        scorer: Scorer,
        *,
        stream_id: str,
        time_at: Callable[[float], datetime],
        limit_s: float,
        silence_s: float = math.inf,
        recording: bool = False,
    ) -> None:
        self._scorer, self._time_at = scorer, time_at
        self._limit_s, self._silence_s = limit_s, silence_s
        self._usual_conditions, self._usual_target = scorer.conditions, scorer.target
        self._summarizer = Summarizer(
            scorer.specs, stream_id, time_at, scorer.conditions, scorer.target
        )
        self.specs, self.backend = scorer.specs, scorer.backend
        self._first_model = next((n for n, s in self.specs.items() if s.kind == "speech"), None)
        self.rig = any(spec.kind == "hearing" for spec in self.specs.values())
        self.unscored_s: dict[Reason, float] = {}
        # Given what a session showed of the user's voice, before the next one begins.
        self.on_learned: Callable[[Profile], None] = lambda _: None
        # Given the audio of a session that has a reference, with its rate.
        self.on_trial_audio: Callable[[Session, np.ndarray, float], None] = lambda *_: None
        self._rated_until_s = dict.fromkeys(self.specs, 0.0)
        self._session_speech_s: defaultdict[str, float] = defaultdict(float)
        self._overdue_s = 0.0
        # Of a recording, until a command cuts it up.
        self._minutes: deque[Summary] | None = deque(maxlen=_MOST_MINUTES) if recording else None
        scorer.set_task("speech" if recording else None)

    @property
    def offset_s(self) -> float:
        return self._scorer.offset_s

    @property
    def session(self) -> Session | None:
        return self._summarizer.session

    @property
    def elapsed_s(self) -> float:
        """Of the session or the minute."""
        return self.offset_s - self._summarizer.start_s

    @property
    def wanted_s(self) -> float:
        """How much more audio it takes until there may be something to say."""
        due_s = min(self._rated_until_s[name] + spec.hop_s for name, spec in self.specs.items())
        if self._scorer.sample_rate != SAMPLE_RATE:
            due_s += _RECHECK_S
        if session := self.session:
            due_s = min(due_s, session.ends_at_s)
            if session.task:
                due_s = min(due_s, self.offset_s + _PULSE_S)
        return max(due_s - self.offset_s, _RECHECK_S)

    def hear(self, block: Block, *, muted: bool = False, overdue_s: float = 0.0) -> list[Message]:
        """`overdue_s` is audio that should have followed the block by now, and has not."""
        messages: list[Message] = []
        self._overdue_s = overdue_s
        if block.gap_s or block.sample_rate != self._scorer.sample_rate:
            messages += self._skip(block.gap_s)
            self._scorer.reset(block.sample_rate, offset_s=self.offset_s)
        samples = block.samples
        if muted and len(samples):
            return messages + self._skip(len(samples) / block.sample_rate)
        while session := self.session:
            ends_at_s = session.ends_at_s
            left = max(round((ends_at_s - self.offset_s) * block.sample_rate), 0)
            if left > len(samples):
                break
            messages += self._push(samples[:left])
            samples = samples[left:]
            if session.ends_at_s == ends_at_s:  # No speech in that audio put the end off.
                messages += self._run_out(session)
        messages += self._push(samples)
        if self.session and self.session.limit_at_s and self._scorer.task_finished:
            messages += [*self.end("finished"), self.state("finished")]
        return messages

    def prepare(self, command: Command) -> Session:
        """The session that a `start` asks for. Raises SettingsError if it cannot be run."""
        task = check_task(command.task or "speech", command.prompt)
        if task != "speech" and self._first_model is None:
            raise SettingsError(f"the task {task} needs a model that rates the speaker")
        conditions = self._usual_conditions
        if command.reference and not self.rig:
            raise SettingsError("a reference needs a monitor that runs a hearing model")
        if self.rig and command.hearing_loss not in (None, ""):
            loss = HearingLoss.parse(command.hearing_loss)
            conditions = replace(conditions, hearing_loss=str(loss))
        now_s = self.offset_s
        return Session(
            id=str(uuid.uuid4()),
            label=command.label,
            ends_at_s=now_s + (command.duration_s or min(self._limit_s, self._silence_s)),
            conditions=conditions,
            limit_at_s=None if command.duration_s else now_s + self._limit_s,
            task=task if command.task else None,
            prompt=command.prompt,
            reference=command.reference,
            target=parse_target(command.target) or self._usual_target if self.rig else None,
            sentence=command.sentence,
            snr=command.snr,
        )

    def begin(self, session: Session) -> None:
        """Straight after `end`. Raises VoxgaugeError, and does nothing, if the task cannot run."""
        self._scorer.set_task(session.task or "speech", session.prompt, live=bool(session.task))
        self._summarizer.cut(self.offset_s, session)
        self._set_rig()

    def end(self, ended_by: Ending) -> list[Message]:
        """Ends the session or minute at the newest sample, and begins a minute.

        Flushing first keeps one trial's speech out of the next one's windows.
        """
        messages, scorer, ended = self._flush(), self._scorer, self.session
        if ended:
            ended.ended_by = ended_by
            ended.missed_s += self._overdue_s
        outcome = scorer.outcome()
        if self._minutes is not None:
            messages += revised(self._minutes, outcome)
            self._minutes = None
        messages += self._summarizer.cut(self.offset_s, ended_by=ended_by, outcome=outcome)
        # A session that nobody ended went on to hear whoever was in the room.
        if ended and ended_by != "limit" and (learned := scorer.learned_profile()):
            self.on_learned(learned)
        self._session_speech_s.clear()
        scorer.set_task(None)
        self._set_rig()
        return messages

    def set_profile(self, profile: Profile, microphone: str) -> None:
        self._scorer.set_profile(profile, microphone=microphone)

    def collect(self, collector: Collector | None) -> list[Message]:
        """Ends the session or minute, since a collector's speech is not checked for its speaker."""
        if self._first_model is None:
            raise SettingsError("this monitor runs no model that rates the speaker")
        interrupted = self.session is not None
        messages = self.end("setup")
        self._scorer.collect(collector)
        return [*messages, self.state("setup")] if interrupted else messages

    def so_far(self) -> list[Summary]:
        """What is to be kept of the session if the process dies now. Without one, nothing."""
        if self.session is None:
            return []
        return self._summarizer.so_far(self.offset_s, self._scorer.outcome())

    def state(self, ended_by: Ending | None = None) -> SessionState:
        session, offset_s = self.session, self.offset_s
        return SessionState(
            time=self._time_at(offset_s),
            id=None,
            action=None,
            state="active" if session else "idle",
            session=session.id if session else None,
            label=session.label if session else None,
            started=self._time_at(self._summarizer.start_s) if session else None,
            task=(session.task or "speech") if session else None,
            prompt=session.prompt if session else None,
            reference=session.reference if session else None,
            ended_by=ended_by,
            offset_s=offset_s,
            **asdict(self._summarizer.conditions),
        )

    def _set_rig(self) -> None:
        scorer, summarizer = self._scorer, self._summarizer
        if (summarizer.conditions, summarizer.target) != (scorer.conditions, scorer.target):
            conditions = asdict(summarizer.conditions)
            scorer.set_rig(**conditions, ears=scorer.ears, target=summarizer.target)

    def _run_out(self, session: Session) -> list[Message]:
        ended_by: Ending = "duration"
        if session.limit_at_s:
            ended_by = "limit" if session.timed_out(self.offset_s) else "silence"
        return [*self.end(ended_by), self.state(ended_by)]

    def _push(self, samples: np.ndarray) -> list[Message]:
        if not len(samples):
            return []
        if self.session and self.session.reference:
            self.on_trial_audio(self.session, samples, self._scorer.sample_rate)
        return self._report(self._scorer.push(samples))

    def _skip(self, gap_s: float) -> list[Message]:
        """A session that runs out during a gap still ends on time."""
        messages: list[Message] = []
        if session := self.session:
            left_s = max(session.ends_at_s - self.offset_s, 0)
            session.missed_s += min(left_s, gap_s)
            if left_s <= gap_s:
                messages = [*self._flush(left_s), *self._run_out(session)]
                gap_s -= left_s
        return messages + self._flush(gap_s)

    def _flush(self, gap_s: float = 0.0) -> list[Message]:
        messages = self._report(self._scorer.flush(gap_s=gap_s))
        self._rated_until_s = dict.fromkeys(self.specs, self.offset_s)
        return [*messages, *self._noted(self._summarizer.advance(self.offset_s))]

    def _report(self, results: list[Result]) -> list[Message]:
        session = self.session
        messages: list[Message] = []
        if session and session.task:
            messages += [
                Voice(time=self._time_at(pulse.offset_s), session=session.id, **asdict(pulse))
                for pulse in self._scorer.pulses()
            ]
        for result in results:
            self._rated_until_s[result.model] = result.offset_s
            spoke = result.speech_s and result.reason != "other_speaker"
            if session and session.limit_at_s and spoke:
                session.ends_at_s = min(session.limit_at_s, result.offset_s + self._silence_s)
            if result.score is not None:
                messages.append(self._score(result, result.score))
            elif result.reason and result.speech_s and result.model == self._first_model:
                messages.append(self._unscored(result, result.reason))
        return [*messages, *self._noted(self._summarizer.add(results))]

    def _noted(self, minutes: list[Summary]) -> list[Summary]:
        if self._minutes is not None:
            self._minutes += minutes
        return minutes

    def _unscored(self, result: Result, reason: Reason) -> Unscored:
        self.unscored_s[reason] = self.unscored_s.get(reason, 0) + result.speech_s
        return Unscored(
            time=self._time_at(result.offset_s),
            offset_s=result.offset_s,
            reason=reason,
            **_live_measures(result),
        )

    def _score(self, result: Result, score: float) -> Score:
        self._session_speech_s[result.model] += result.speech_s
        hearing = self.specs[result.model].kind == "hearing"
        return Score(
            time=self._time_at(result.offset_s),
            model=result.model,
            offset_s=result.offset_s,
            score=score,
            severity=result.severity,
            probabilities=result.probabilities,
            speech_s=result.speech_s,
            session_speech_s=self._session_speech_s[result.model] if self.session else None,
            left=result.left,
            right=result.right,
            **(asdict(self._scorer.conditions) if hearing else {}),
            **_live_measures(result),
        )


def _live_measures(result: Result) -> dict[str, Any]:
    """Loudness is the window's own, so that it answers at once. The rest need a few seconds."""
    loudness = {"level_dbfs": result.level_dbfs, "level_db_spl": result.level_db_spl}
    return (asdict(result.voice) if result.voice else {"snr_db": result.snr_db}) | loudness
