"""The speakers of the corpora, split into those that fit, set the threshold and are reported on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge_train.corpora import Clip, Corpus, load_audio

Role = Literal["fit", "threshold", "report"]

_ROLES: tuple[Role, ...] = ("fit", "fit", "threshold", "fit", "report")
_UNFITTED_ROLES: tuple[Role, ...] = ("threshold", "report")
# The end of each voice is kept for trials, and the start is enrolled.
_TRIAL_SAMPLES = 18 * SAMPLE_RATE
_LEAST_SAMPLES, _MOST_SAMPLES = 2 * _TRIAL_SAMPLES, 62 * SAMPLE_RATE
# Held vowels and repeated syllables, as the Italian Parkinson's corpus names them.
_NOT_SPEECH_TASKS = ("V", "D")


@dataclass(frozen=True)
class Voice:
    corpus: str
    speaker: str
    enrolment: Floats
    trial: Floats


def read_voices(corpora: Iterable[Corpus], role: Role, *, fitted: bool = True) -> list[Voice]:
    """Corpora that are not `fitted` give half their speakers to each of the other two roles."""
    roles = _ROLES if fitted else _UNFITTED_ROLES
    voices = []
    for corpus in corpora:
        for index, speaker in enumerate(corpus.speakers):
            if roles[index % len(roles)] != role:
                continue
            speech = _joined([clip for clip in corpus.clips if clip.speaker == speaker])
            if len(speech) >= _LEAST_SAMPLES:
                voices.append(Voice(corpus.name, speaker, *np.split(speech, [-_TRIAL_SAMPLES])))
    return voices


def across_sessions(corpus: Corpus) -> Iterator[Voice]:
    """Each speaker who has several sessions, enrolled in the first and tried in the others."""
    for speaker in corpus.speakers:
        clips = [clip for clip in corpus.clips if clip.speaker == speaker]
        sessions = sorted({clip.session or "" for clip in clips})
        if len(sessions) > 1:
            first = [clip for clip in clips if clip.session == sessions[0]]
            later = [clip for clip in clips if clip.session != sessions[0]]
            # Clips of single words are mostly silence, so more of them are needed.
            enrolment = _joined(first, 3 * _MOST_SAMPLES)
            yield Voice(corpus.name, speaker, enrolment, _joined(later))


def _joined(clips: Sequence[Clip], most: int = _MOST_SAMPLES) -> Floats:
    parts = [np.zeros(0, np.float32)]
    for clip in clips:
        if sum(map(len, parts)) >= most:
            break
        if not clip.extra.get("task", "").startswith(_NOT_SPEECH_TASKS):
            parts.append(load_audio(clip.path))
    return np.concatenate(parts)[:most]
