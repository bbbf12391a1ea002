"""A made-up history, to show what months of practice look like."""

import random
import uuid
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from voxgauge.measures import Task
from voxgauge.messages import Summary
from voxgauge.messages.practice import Step
from voxgauge.models.spec import ModelSpec
from voxgauge.practice import SHIPPED_PLAN, steps_for
from voxgauge.results import Share, SpeechKind, Stretch, Take, Word, by_kind, pool
from voxgauge.store import Origin, Store

_STRETCH_S = 30.0
_STRETCHES = 6
_GAIN = 16.0  # Points that therapy brings, over the middle half of the history.
_FADE = 4.0  # Points lost from the start of a talk to its end.
# Earlier days have one session for all of a step's prompts, which is much quicker to store.
_PROMPT_BY_PROMPT_DAYS = 28


def fill_simulated(
    folder: Path, model: ModelSpec, *, days: int = 90, zone: ZoneInfo | None = None, seed: int = 0
) -> None:
    """Give a new state folder the shipped plan's exercises on most of the `days` before today.

    The store is marked as simulated, and none of it is queued for a broker.
    """
    chance = random.Random(seed)
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with closing(Store(folder, zone=zone)) as store:
        store.mark_simulated()
        store.note_trend_model(model.name)
        morning = datetime.combine(datetime.now(store.zone).date(), time(10), store.zone)
        sessions = (
            session
            for ago in range(days, 0, -1)
            if chance.random() < 0.85
            for session in _Day(model, morning - timedelta(ago), 1 - ago / days, chance).sessions(
                each_prompt=ago <= _PROMPT_BY_PROMPT_DAYS
            )
        )
        store.add(sessions, Origin(microphone="simulated"), queue=False)


class _Day:
    def __init__(
        self, model: ModelSpec, start: datetime, elapsed: float, chance: random.Random
    ) -> None:
        self._model, self._chance = model, chance
        self._date, self._time = start.date(), start.astimezone(UTC)
        self._progress = min(max(2 * elapsed - 0.5, 0), 1)
        self._form = self._figure(54, _GAIN, 2)
        self._level = self._figure(-33, 7, 1)

    def sessions(self, *, each_prompt: bool) -> Iterator[Summary]:
        for step in steps_for(SHIPPED_PLAN, self._date):
            if self._chance.random() < 0.05:
                continue
            if step.task == "speech":
                yield self._talk()
            elif step.task == "reading":
                batches = zip(step.prompts) if each_prompt else [step.prompts]
                yield from map(self._reading, batches)
            else:
                yield self._exercise(step)

    def _talk(self) -> Summary:
        course = []
        for index in range(_STRETCHES):
            score = self._form - _FADE * index / _STRETCHES + self._chance.gauss(0, 3)
            course.append(_stretch(index, "connected", score, self._chance.uniform(17, 23)))
        noisy_s = self._chance.expovariate(1 / 5)
        return self._scored("speech", course, unscored_s={"too_noisy": noisy_s}, **self._prosody())

    def _reading(self, prompts: tuple[str, ...]) -> Summary:
        prompt = " ".join(prompts)
        words = prompt.split()
        kind: SpeechKind = "connected" if len(words) > 2 * len(prompts) else "words"
        score = self._form + 6 * (kind == "words") + self._chance.gauss(0, 3 / len(prompts) ** 0.5)
        return self._scored(
            "reading",
            [_stretch(0, kind, score, 0.6 * len(words), length_s=0.6 * len(words) + 2)],
            prompt=prompt,
            words=tuple(Word(word.strip(".,?!"), None) for word in words),
            sounds_recognised=self._figure(58, 14, 3),
            words_per_minute=self._figure(96, 0, 4),
        )

    def _exercise(self, step: Step) -> Summary:
        length_s = self._figure(8, 6, 0.7) if step.task == "vowel" else 5.0
        figures = {
            "vowel": {"longest_vowel_s": length_s, "cpps_db": self._figure(11, 1, 0.5)},
            "glide": {
                "pitch_low_hz": self._figure(98, -5, 3),
                "pitch_high_hz": self._figure(220, 50, 10),
            },
            "syllables": {"repetitions_per_s": self._figure(3.6, 0.1, 0.15)},
        }[step.task]
        takes = tuple(
            Take(start_s=index * (length_s + 3), duration_s=length_s, level_dbfs=self._level)
            for index in range(step.count)
        )
        return self._session(
            step.task,
            step.count * (length_s + 3),
            reason="exercise",
            unscored_s={"exercise": step.count * length_s},
            repetitions=18 if step.task == "syllables" else step.count,
            takes=takes,
            **figures,
        )

    def _prosody(self) -> dict[str, float]:
        return {
            "snr_db": self._figure(24, 4, 2),
            "pitch_hz": self._figure(128, 0, 3),
            "pitch_range_semitones": self._figure(5, 1.5, 0.4),
            "syllables_per_s": self._figure(2.8, 0, 0.12),
            "pause_share": self._figure(0.3, -0.05, 0.02),
        }

    def _scored(self, task: Task, course: list[Stretch], **fields: Any) -> Summary:
        kinds, scale = by_kind(course), self._model.scale
        whole = pool(*kinds.values())
        shares = dict(zip(scale.labels, scale.probabilities(whole.score), strict=False))
        return self._session(
            task,
            course[-1].end_s,
            score=whole.score,
            speech_s=whole.speech_s,
            severity=scale.severity(whole.score, shares) if scale.boundaries else None,
            kinds=kinds,
            course=course,
            **fields,
        )

    def _session(self, task: Task, length_s: float, **fields: Any) -> Summary:
        start, end = self._time, self._time + timedelta(seconds=length_s)
        self._time = end + timedelta(seconds=3)
        name = str(uuid.UUID(int=self._chance.getrandbits(128)))
        absent = dict.fromkeys(("score", "severity", "probabilities", "reason"))
        return Summary(
            time=end,
            id=name,
            kind="session",
            task=task,
            model=self._model.name,
            model_version=self._model.version,
            start=start,
            end=end,
            session=name,
            label="simulated practice",
            level_dbfs=self._level + self._chance.gauss(0, 0.5),
            **{"speech_s": 0.0, "unscored_s": {}, **absent, **fields},
        )

    def _figure(self, at_first: float, gain: float, deviation: float) -> float:
        return self._chance.gauss(at_first + gain * self._progress, deviation)


def _stretch(
    index: int, kind: SpeechKind, score: float, speech_s: float, length_s: float = _STRETCH_S
) -> Stretch:
    start_s = index * length_s
    return Stretch(start_s=start_s, end_s=start_s + length_s, kinds={kind: Share(score, speech_s)})
