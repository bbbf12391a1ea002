"""The speakers of the corpora, split into those that fit, set the threshold and are reported on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge_train.data.corpora import Clip, Corpus, load_audio

Role = Literal["fit", "threshold", "report"]

_ROLES: tuple[Role, ...] = ("fit", "fit", "threshold", "fit", "report")
_UNFITTED_ROLES: tuple[Role, ...] = ("threshold", "report")
# The end of each voice is kept for trials, and the start is enrolled.
_TRIAL_SAMPLES = 18 * SAMPLE_RATE
_LEAST_SAMPLES, _MOST_SAMPLES = 2 * _TRIAL_SAMPLES, 62 * SAMPLE_RATE
_MOST_FITTED_SAMPLES = 150 * SAMPLE_RATE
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
    most = _MOST_FITTED_SAMPLES if role == "fit" else _MOST_SAMPLES
    voices = []
    for corpus in corpora:
        for index, speaker in enumerate(corpus.speakers):
            if roles[index % len(roles)] != role:
                continue
            speech = _joined([clip for clip in corpus.clips if clip.speaker == speaker], most)
            if len(speech) >= _LEAST_SAMPLES:
                voices.append(Voice(corpus.name, speaker, *np.split(speech, [-_TRIAL_SAMPLES])))
    return voices


def across_sessions(corpus: Corpus, *, same_microphone: bool) -> Iterator[Voice]:
    """Each pair of a speaker's sessions: enrolled in the earlier, and tried in the later."""
    for speaker in corpus.speakers:
        sessions = defaultdict(list)
        for clip in corpus.clips:
            if clip.speaker == speaker:
                sessions[clip.session or "", clip.microphone or ""].append(clip)
        # Clips of single words are mostly silence, so more of them are needed.
        audio = {key: _joined(clips, 3 * _MOST_SAMPLES) for key, clips in sessions.items()}
        kept = sorted(key for key in audio if len(audio[key]) >= _LEAST_SAMPLES)
        for early, late in combinations(kept, 2):
            if early[0] != late[0] and (early[1] == late[1]) == same_microphone:
                yield Voice(corpus.name, speaker, audio[early], audio[late][:_MOST_SAMPLES])


def _joined(clips: Sequence[Clip], most: int) -> Floats:
    parts = [np.zeros(0, np.float32)]
    for clip in clips:
        if sum(map(len, parts)) >= most:
            break
        if not clip.extra.get("task", "").startswith(_NOT_SPEECH_TASKS):
            parts.append(load_audio(clip.path))
    return np.concatenate(parts)[:most]
