"""Sorts corpora into what `clarity` and its students learn from, and what is kept to test them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from voxgauge_train.data.corpora import Clip, Corpus
from voxgauge_train.data.simulate.sources import healthy_clips

_EXERCISE_TASKS = ("V", "D")  # As the Italian Parkinson's corpus names vowels and drills.
_ENGLISH = "en"


@dataclass(frozen=True)
class Material:
    """Speakers are named `<corpus>.<speaker>`."""

    healthy: list[Clip]
    exercises: list[Clip]  # By anyone, healthy or not.

    @classmethod
    def sort(cls, corpora: Iterable[Corpus], healthy_labels: Collection[str]) -> "Material":
        """Every third language is kept back, half of a clinical corpus's speakers, and a quarter
        of any other's."""
        healthy, exercises = [], []
        for corpus in corpora:
            if languages := sorted({language(clip) for clip in corpus.clips} - {_ENGLISH}):
                clips = [c for c in corpus.clips if language(c) not in languages[1::3]]
            elif any(map(is_exercise, corpus.clips)):
                clips = [c for c in corpus.clips if c.speaker in corpus.speakers[::2]]
            else:
                healthy += healthy_clips([corpus], healthy_labels)
                continue
            for clip in clips:
                named = replace(clip, speaker=f"{corpus.name}.{clip.speaker}")
                if is_exercise(clip):
                    exercises.append(named)
                elif clip.label is None or clip.label in healthy_labels:
                    healthy.append(named)
        return cls(healthy, exercises)

    @property
    def speakers(self) -> list[str]:
        return sorted({clip.speaker for clip in self.healthy + self.exercises})

    @property
    def named_speakers(self) -> list[str]:
        """For a bundle's record. A corpus of many languages is recorded by those."""
        clips = (clip for clip in self.healthy + self.exercises if "language" not in clip.extra)
        return sorted({clip.speaker for clip in clips})

    @property
    def groups(self) -> list[str]:
        return sorted(set(map(group, self.healthy)))


def language(clip: Clip) -> str:
    return clip.extra.get("language", _ENGLISH)


def group(clip: Clip) -> str:
    """Those who speak alike: one language of one corpus."""
    return f"{clip.speaker.partition('.')[0]}.{language(clip)}"


def is_exercise(clip: Clip) -> bool:
    return clip.extra.get("task", "").upper().startswith(_EXERCISE_TASKS)
