"""Enrols each voice and plays it conversations, through the same Scorer that users run."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.random import Generator
from scipy import signal

from voxgauge.errors import AudioError
from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.measures import Task
from voxgauge.profile import Profile
from voxgauge.scoring.scorer import Scorer
from voxgauge.speaker.encoder import Encoder
from voxgauge.speaker.enrolment import Enrolment
from voxgauge_train.data.activity import speech_power
from voxgauge_train.data.augment import Acoustics
from voxgauge_train.data.simulate import vocoder
from voxgauge_train.data.simulate.speaker import impaired
from voxgauge_train.evaluation.validity.slurring import slurred
from voxgauge_train.speaker.voices import Voice

_PASSED = 0.13
_TASKS: dict[Task | None, str] = {None: "", "speech": "_in_a_session"}
_LIVELY_TURNS = 3
_GAP_S = (0.3, 1.2)
_SNR_DB = (10, 30)
_SLURRING, _IMPAIRMENT = 0.75, 0.5
_WORSENED_SAMPLES = 7 * SAMPLE_RATE

Turn = tuple[str, Floats]
Heard = tuple[float, float]
Scene = Literal["calm", "lively", "moved"]


class Trials:
    """Each result's likeness and seconds of speech, by who spoke.

    That is `other`, `user`, or the user made worse: `slurred`, or `impaired` by a mix of symptoms.
    Each conversation is heard twice: outside a session, and as one.
    """

    def __init__(self, scorer: Scorer, encoder: Encoder) -> None:
        self._scorer, self._encoder = scorer, encoder
        self.heard: defaultdict[tuple[str, Task | None], list[Heard]] = defaultdict(list)
        self.enrolled = self.refused = 0

    def in_rooms(
        self, voices: Sequence[Voice], acoustics: Acoustics, rng: Generator, scene: Scene
    ) -> "Trials":
        """Each user and the others share a room, a noise and a microphone.

        Calm: everyone has a seat, and speaks for a while. Lively: turns are short, and each comes
        from another place in the room, as does the enrolment. Moved: calm, but the user enrolled
        in another room and noise, through another microphone.
        """
        lively = scene == "lively"
        for user in voices:
            enrolment = [("enrolment", user.enrolment)]
            turns = []
            if scene == "calm":
                # These come first, so that they cannot lean on the user's usual speech.
                turns += _worsened(user, rng)
            turns += _conversation(user, voices, rng, _LIVELY_TURNS if lively else 1)
            if scene == "moved":
                heard = _in_a_room(enrolment, acoustics, rng, lively=False)
                heard += _in_a_room(turns, acoustics, rng, lively=False)
            else:
                heard = _in_a_room(enrolment + turns, acoustics, rng, lively=lively)
            self._play(heard[0][1], heard[1:])
        return self

    def as_recorded(self, voices: Sequence[Voice], rng: Generator) -> "Trials":
        for user in voices:
            self._play(user.enrolment, _conversation(user, voices, rng, _LIVELY_TURNS))
        return self

    def passed(self, who: str, threshold: float, task: Task | None = None) -> float:
        """The share of their speech that is taken for the user's."""
        likeness, seconds = np.array(self.heard[who, task]).T
        return float(np.average(likeness >= threshold, weights=seconds))

    def threshold(self) -> float:
        """The lowest that keeps enough of others out, since losing the user is the worse error."""
        candidates = np.arange(0, 1, 0.005).round(3).tolist()
        return float(next((at for at in candidates if self.passed("other", at) <= _PASSED), 1))

    def figures(self, threshold: float) -> dict[str, float]:
        figures: dict[str, float] = {"enrolments": self.enrolled, "could_not_enrol": self.refused}
        for who, task in self.heard:
            passed = self.passed(who, threshold, task)
            name, share = (
                ("others_rejected", 1 - passed) if who == "other" else (f"{who}_kept", passed)
            )
            figures[name + _TASKS[task]] = round(share, 3)
        return figures

    def _play(self, enrolment_samples: Floats, turns: Sequence[Turn]) -> None:
        scorer, enrolment = self._scorer, Enrolment(self._encoder)
        scorer.set_task(None)
        scorer.set_profile(None)
        scorer.collect(enrolment)
        scorer.push(enrolment_samples)
        scorer.flush()
        scorer.collect(None)
        try:
            profile = Profile(voiceprint=enrolment.finish(microphone="file"))
        except AudioError:
            self.refused += 1
            return
        self.enrolled += 1
        scorer.set_profile(profile, encoder=self._encoder)
        for task in _TASKS:
            self._converse(turns, task)

    def _converse(self, turns: Sequence[Turn], task: Task | None) -> None:
        scorer = self._scorer
        scorer.reset()
        scorer.set_task(task)
        ends_s = np.cumsum([len(samples) for _, samples in turns]) / SAMPLE_RATE
        for result in scorer.push(np.concatenate([each for _, each in turns])) + scorer.flush():
            if result.likeness is not None and result.reason in (None, "other_speaker"):
                # Each turn ends in silence, which a result may come in.
                who, _ = turns[int(np.searchsorted(ends_s, result.offset_s - result.speech_s / 2))]
                self.heard[who, task].append((result.likeness, result.speech_s))


def _in_a_room(
    turns: Sequence[Turn], acoustics: Acoustics, rng: Generator, *, lively: bool
) -> list[Turn]:
    room = acoustics.rooms[rng.integers(len(acoustics.rooms))]
    seat = rng.integers(len(room))
    placed = [
        _placed(dry, room[rng.integers(len(room)) if lively or who == "other" else seat])
        for who, dry in turns
    ]
    heard = acoustics.degrade(
        np.concatenate(placed), rng, snr_db=rng.uniform(*_SNR_DB), overdrive_db=0, reverberant=False
    )
    parts = np.split(heard.samples, np.cumsum([len(each) for each in placed])[:-1])
    return [(who, part) for (who, _), part in zip(turns, parts, strict=True)]


def _conversation(user: Voice, voices: Sequence[Voice], rng: Generator, count: int) -> list[Turn]:
    """So many turns of the user's, each after one of someone else from the same corpus."""
    others = [each for each in voices if each.corpus == user.corpus]
    others = [each for each in others if each.speaker != user.speaker]
    turns = []
    for index, own in enumerate(np.array_split(user.trial, count)):
        other = np.array_split(others[rng.integers(len(others))].trial, count)[index]
        turns += [("other", _with_gap(other, rng)), ("user", _with_gap(own, rng))]
    return turns


def _worsened(user: Voice, rng: Generator) -> list[Turn]:
    """Training drew on the same simulator of symptoms, and slurred by another method."""
    slurring = slurred(user.trial[:_WORSENED_SAMPLES], _SLURRING)
    voice, _ = impaired(vocoder.analyse(user.trial[-_WORSENED_SAMPLES:]), _IMPAIRMENT, rng)
    return [
        ("impaired", _with_gap(vocoder.synthesise(voice), rng)),
        ("slurred", _with_gap(slurring, rng)),
    ]


def _with_gap(samples: np.ndarray, rng: Generator) -> Floats:
    return np.pad(samples, (0, int(rng.uniform(*_GAP_S) * SAMPLE_RATE))).astype(np.float32)


def _placed(dry: Floats, response: Floats) -> Floats:
    """At one level for everyone, so that loudness is no cue."""
    heard = signal.fftconvolve(dry, response)[: len(dry)]
    return np.asarray(heard / np.sqrt(speech_power(heard)), np.float32)
