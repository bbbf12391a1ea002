"""Measures how one person's figures vary between sessions, which the trend's rules start from.

uv run --extra train benchmarks/session_variation.py TORGO
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from voxgauge.models.bundle import DEFAULT_MODEL
from voxgauge.scoring.files import FileScore, FileScorer
from voxgauge_train.data.corpora import Clip, read_corpus

FIGURES = {
    "word": ("score", "level_dbfs"),
    "sentence": ("score", "level_dbfs", "syllables_per_s"),
}
FEWEST_CLIPS = 7
MOST_CLIPS = 50

Person = list[list[FileScore]]  # The clips of each session, on one microphone.


def repeated_sessions(corpus: Path, prompt_kind: str, scorer: FileScorer) -> dict[str, Person]:
    clips: dict[str, dict[str, list[Clip]]] = defaultdict(lambda: defaultdict(list))
    for clip in read_corpus(corpus).clips:
        if clip.prompt_kind == prompt_kind:
            clips[f"{clip.speaker} {clip.microphone}"][clip.session].append(clip)
    people = {
        person: [own[:MOST_CLIPS] for own in sessions.values() if len(own) >= FEWEST_CLIPS]
        for person, sessions in clips.items()
    }
    return {
        person: [[scorer.score(clip.path)[0] for clip in session] for session in sessions]
        for person, sessions in people.items()
        if len(sessions) > 1
    }


def variation(people: dict[str, Person], figure: str) -> str:
    """The spread of a person's session means, less the part that the clips' own spread explains."""
    excess, freedom, per_second, shown = [], [], [], []
    for person, sessions in people.items():
        means, lucks = [], []
        for session in sessions:
            known = [(getattr(each, figure), each.speech_s) for each in session]
            values, seconds = np.array([row for row in known if row[0] is not None and row[1]]).T
            means.append(np.average(values, weights=seconds))
            per_second.append(seconds @ (values - means[-1]) ** 2 / (len(values) - 1))
            lucks.append(per_second[-1] / seconds.sum())
        excess.append(np.var(means, ddof=1) - np.mean(lucks))
        freedom.append(len(means) - 1)
        shown.append(f"{person} {np.round(means, 1).tolist()}")
    between = np.sqrt(max(np.average(excess, weights=freedom), 0))
    return (
        f"{between:.2f} between sessions ({sum(freedom)} degrees of freedom), and"
        f" {np.sqrt(np.mean(per_second) / 60):.2f} more by the luck of a minute's speech;"
        f" {', '.join(shown)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    options = parser.parse_args()
    scorer = FileScorer(options.model)
    for prompt_kind, figures in FIGURES.items():
        if not (people := repeated_sessions(options.corpus, prompt_kind, scorer)):
            raise SystemExit("no speaker has two sessions on one microphone")
        for figure in figures:
            print(f"{prompt_kind}s, {figure}: {variation(people, figure)}")


if __name__ == "__main__":
    main()
