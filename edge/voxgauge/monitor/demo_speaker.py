"""A synthetic speaker in place of a microphone, who does whatever task the monitor starts."""

import math
from collections.abc import Iterator
from itertools import chain, cycle

import numpy as np

from voxgauge.demo import RECORDING, sounds
from voxgauge.messages import Cleared, Message, SessionState, Setup
from voxgauge.messages.practice import Plan, PlanStep
from voxgauge.sources import SourceHealth
from voxgauge.sources.decoding import Recording, open_recording
from voxgauge.sources.file import FileSource
from voxgauge.system.wakeup import Wakeup

# It can read only the sentences of its recording.
DEMO_PLAN = Plan(
    name="Demo",
    loudness_dbfs=-28,
    steps=(
        PlanStep(task="vowel", count=2),
        PlanStep(task="glide", count=1),
        PlanStep(task="syllables", count=1, prompts=("pa",)),
        PlanStep(task="reading", count=3, prompts=tuple(sounds.SENTENCES[1:4])),
        PlanStep(task="speech", seconds=10),
    ),
)
_EXERCISES = {"vowel": sounds.vowel, "glide": sounds.glide, "syllables": sounds.syllables}
_BLOCK = sounds.RATE // 10
_READY_S, _REST_S = 1.5, 15.0


class DemoSpeaker(FileSource):
    """Both the monitor's source and one of its receivers. Between sessions, it talks."""

    name = "synthetic voice"
    live = True

    def __init__(self, wakeup: Wakeup, *, fast: bool) -> None:
        with open_recording(RECORDING) as recording:
            self._talk = np.concatenate([each[:, 0].copy() for each in recording.blocks])
        self._sentences = sounds.sentences_in(self._talk)
        self._chance = np.random.default_rng(0)
        self._session: str | None = None
        self._script = self._talking(after_s=0)
        endless = Recording(sample_rate=sounds.RATE, duration_s=0, blocks=self._endless())
        super().__init__(endless, wakeup, digest="demo", fast=fast)

    def health(self) -> SourceHealth:
        return SourceHealth(microphone="listening")

    def receive(self, message: Message | Cleared) -> None:
        if isinstance(message, SessionState) and message.session != self._session:
            self._session = message.session
            self._script = self._doing(message) if message.session else self._talking(_REST_S)
        elif isinstance(message, Setup) and message.state == "listening" and not message.progress:
            self._script = self._talking(after_s=0)

    def _endless(self) -> Iterator[np.ndarray]:
        while True:
            yield next(self._script).astype(np.float32)[:, None]

    def _doing(self, state: SessionState) -> Iterator[np.ndarray]:
        if state.task in _EXERCISES:
            sound = _EXERCISES[state.task](self._chance)
        elif state.task == "reading":
            sound = self._sentences.get(state.prompt or "", self._sentences[sounds.SENTENCES[0]])
        else:
            return self._talking(_READY_S)
        return chain(self._quiet(_READY_S), _blocks(sound), cycle(self._quiet(_REST_S)))

    def _talking(self, after_s: float) -> Iterator[np.ndarray]:
        return chain(self._quiet(after_s), cycle(_blocks(self._talk)))

    def _quiet(self, seconds: float) -> list[np.ndarray]:
        return _blocks(sounds.room(seconds, self._chance))


def _blocks(samples: np.ndarray) -> list[np.ndarray]:
    return np.array_split(samples, math.ceil(len(samples) / _BLOCK)) if len(samples) else []
