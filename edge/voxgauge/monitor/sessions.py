"""Turns blocks and commands into messages. It has no clock, socket or disk of its own."""

import math
import uuid
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from typing import Any

import numpy as np
from msgspec.structs import asdict, replace

from voxgauge.errors import SettingsError
from voxgauge.features import SAMPLE_RATE
from voxgauge.hearing import HearingLoss
from voxgauge.messages import Command, Message, Score, SessionState, Summary, Unscored
from voxgauge.profile import Profile
from voxgauge.results import Reason, Result
from voxgauge.scoring.scorer import Collector, Scorer
from voxgauge.sources import Block
from voxgauge.summaries.summarizer import Session, Summarizer

_REMEMBERED_COMMANDS = 4096
# The resampler holds a few milliseconds back, so a hop's result can come just after its end.
_RECHECK_S = 0.004


class Listener:
    """`scorer` must include declined results, since they mark the passing of time."""

    def __init__(
        self,
        scorer: Scorer,
        *,
        stream_id: str,
        time_at: Callable[[float], datetime],
        session_limit_s: float,
        session_silence_s: float = math.inf,
        muted: bool = False,
    ) -> None:
        self._scorer, self._time_at, self._session_limit_s = scorer, time_at, session_limit_s
        self._session_silence_s = session_silence_s
        self._usual_conditions = scorer.conditions
        self._summarizer = Summarizer(scorer.specs, stream_id, time_at, scorer.conditions)
        self.specs, self.backend = scorer.specs, scorer.backend
        self._first_model = next((n for n, s in self.specs.items() if s.kind == "speech"), None)
        self.muted = muted
        self.unscored_s: dict[Reason, float] = {}
        self._rated_until_s = dict.fromkeys(self.specs, 0.0)
        self._answers: dict[str | int, SessionState] = {}
        self._session_speech_s: defaultdict[str, float] = defaultdict(float)
        self._session_began_s = 0.0

    @property
    def offset_s(self) -> float:
        return self._scorer.offset_s

    @property
    def wanted_s(self) -> float:
        """How much more audio it takes until there may be something to say."""
        due_s = min(self._rated_until_s[name] + spec.hop_s for name, spec in self.specs.items())
        if self._scorer.sample_rate != SAMPLE_RATE:
            due_s += _RECHECK_S
        if session := self._summarizer.session:
            due_s = min(due_s, session.ends_at_s)
        return max(due_s - self._scorer.offset_s, _RECHECK_S)

    def hear(self, block: Block) -> list[Message]:
        messages: list[Message] = []
        if block.gap_s or block.sample_rate != self._scorer.sample_rate:
            messages += self._skip(block.gap_s)
            self._scorer.reset(block.sample_rate, offset_s=self._scorer.offset_s)
        samples = block.samples
        while session := self._summarizer.session:
            ends_at_s = session.ends_at_s
            left = max(round((ends_at_s - self._scorer.offset_s) * block.sample_rate), 0)
            if left > len(samples):
                break
            messages += self._push(samples[:left])
            samples = samples[left:]
            if session.ends_at_s == ends_at_s:  # No speech in that audio put the end off.
                messages += [*self._cut(), self.state()]
        return messages + self._push(samples)

    def set_profile(self, profile: Profile, microphone: str) -> None:
        self._scorer.set_profile(profile, microphone=microphone)

    def collect(self, collector: Collector | None) -> list[Message]:
        """Ends the session or minute, since a collector's speech is not checked for its speaker."""
        if self._first_model is None:
            raise SettingsError("this monitor runs no model that rates the speaker")
        messages = self.finish() if self._summarizer.session else self._cut()
        self._scorer.collect(collector)
        return messages

    def has_obeyed(self, command: Command) -> bool:
        return command.id in self._answers

    def obey(self, command: Command) -> list[Message]:
        """Apply a command at the newest sample. The last message gives the state."""
        if command.id in self._answers:
            return self._answer_again(self._answers[command.id])
        session, ended = self._summarizer.session, None
        messages: list[Message] = []
        if command.action == "start":
            messages = self._cut(self._new_session(command))
        # A stop that was held up must not cut the next trial short.
        elif command.action == "stop" and session and command.label in (None, session.label):
            messages, ended = self._cut(), session
        # A reset ends the minute, so that the speech after it starts the new baseline.
        elif command.action == "reset_baseline" and not session:
            messages = self._cut()
        elif command.action in ("mute", "unmute"):
            self.muted = command.action == "mute"
        answer = replace(self.state(), id=command.id, action=command.action)
        if ended:
            answer = replace(answer, label=ended.label)
        if command.id is not None:
            self._answers[command.id] = answer
            if len(self._answers) > _REMEMBERED_COMMANDS:
                del self._answers[next(iter(self._answers))]
        return [*messages, answer]

    def finish(self) -> list[Message]:
        return [*self._cut(), self.state()]

    def session_so_far(self) -> list[Summary]:
        """The summaries that the session would give if it ended now. Without one, none."""
        return self._summarizer.so_far(self.offset_s, None) if self._summarizer.session else []

    def state(self) -> SessionState:
        session, offset_s = self._summarizer.session, self._scorer.offset_s
        return SessionState(
            time=self._time_at(offset_s),
            id=None,
            action=None,
            state="muted" if self.muted else "active" if session else "idle",
            session=session.id if session else None,
            label=session.label if session else None,
            started=self._time_at(self._session_began_s) if session else None,
            offset_s=offset_s,
            **asdict(self._summarizer.conditions),
        )

    def _answer_again(self, answer: SessionState) -> list[Message]:
        """Word for word. The topic is retained, so the present follows an outdated answer."""
        now = self.state()
        current = (answer.state, answer.session) == (now.state, now.session)
        return [answer] if current else [answer, now]

    def _new_session(self, command: Command) -> Session:
        conditions = self._usual_conditions
        if conditions.hearing_loss and command.hearing_loss not in (None, ""):
            loss = HearingLoss.parse(command.hearing_loss)
            conditions = replace(conditions, hearing_loss=str(loss))
        self._session_began_s = now_s = self._scorer.offset_s
        length_s = command.duration_s or min(self._session_limit_s, self._session_silence_s)
        return Session(
            id=str(uuid.uuid4()),
            label=command.label,
            ends_at_s=now_s + length_s,
            conditions=conditions,
            limit_at_s=None if command.duration_s else now_s + self._session_limit_s,
        )

    def _push(self, samples: np.ndarray) -> list[Message]:
        if not len(samples):
            return []
        if self.muted:
            return self._flush(len(samples) / self._scorer.sample_rate)
        return self._report(self._scorer.push(samples))

    def _skip(self, gap_s: float) -> list[Message]:
        """A session that runs out during a gap still ends on time."""
        session = self._summarizer.session
        if session and (left_s := session.ends_at_s - self._scorer.offset_s) < gap_s:
            ending = [*self._flush(max(left_s, 0)), *self._cut(), self.state()]
            return ending + self._flush(gap_s - max(left_s, 0))
        return self._flush(gap_s)

    def _flush(self, gap_s: float = 0.0) -> list[Message]:
        messages = self._report(self._scorer.flush(gap_s=gap_s))
        self._rated_until_s = dict.fromkeys(self.specs, self._scorer.offset_s)
        return [*messages, *self._summarizer.advance(self._scorer.offset_s)]

    def _cut(self, session: Session | None = None) -> list[Message]:
        """Flushing first keeps one trial's speech out of the next one's windows."""
        messages = [*self._flush(), *self._summarizer.cut(self._scorer.offset_s, session)]
        self._session_speech_s.clear()
        if (conditions := self._summarizer.conditions) != self._scorer.conditions:
            self._scorer.set_rig(**asdict(conditions), ears=self._scorer.ears)
        return messages

    def _report(self, results: list[Result]) -> list[Message]:
        session = self._summarizer.session
        unscored = []
        for result in results:
            if (
                session
                and session.limit_at_s
                and result.speech_s
                and result.reason != "other_speaker"
            ):
                session.ends_at_s = min(
                    session.limit_at_s, result.offset_s + self._session_silence_s
                )
            self._rated_until_s[result.model] = result.offset_s
            if result.reason and result.speech_s and result.model == self._first_model:
                so_far_s = self.unscored_s.get(result.reason, 0)
                self.unscored_s[result.reason] = so_far_s + result.speech_s
                unscored.append(
                    Unscored(
                        time=self._time_at(result.offset_s),
                        offset_s=result.offset_s,
                        reason=result.reason,
                        **_live_measures(result),
                    )
                )
        scores = [self._score(each, each.score) for each in results if each.score is not None]
        return [*scores, *unscored, *self._summarizer.add(results)]

    def _score(self, result: Result, score: float) -> Score:
        self._session_speech_s[result.model] += result.speech_s
        so_far_s = self._session_speech_s[result.model] if self._summarizer.session else None
        return Score(
            time=self._time_at(result.offset_s),
            model=result.model,
            offset_s=result.offset_s,
            score=score,
            severity=result.severity,
            probabilities=result.probabilities,
            speech_s=result.speech_s,
            session_speech_s=so_far_s,
            left=result.left,
            right=result.right,
            **(asdict(self._scorer.conditions) if result.ears else {}),
            **_live_measures(result),
        )


def _live_measures(result: Result) -> dict[str, Any]:
    """Loudness is the window's own, so that it answers at once. The rest need a few seconds."""
    loudness = {"level_dbfs": result.level_dbfs, "level_db_spl": result.level_db_spl}
    return (asdict(result.voice) if result.voice else {"snr_db": result.snr_db}) | loudness
