"""Scores unheard speakers as they were recorded, and again with their pauses 40 dB quieter.

uv run --extra train benchmarks/quiet_room.py MODEL CORPUS...
"""

import argparse
from collections.abc import Iterator

import numpy as np
import pandas as pd

from voxgauge import Scorer
from voxgauge.features import SAMPLE_RATE
from voxgauge_train.data.augment import Acoustics
from voxgauge_train.data.corpora import Corpus, load_audio, read_corpus
from voxgauge_train.evaluation.validity.conditions import quiet_room
from voxgauge_train.evaluation.verdicts import judge

_LONGEST_SAMPLES = 8 * SAMPLE_RATE
_MOST_SPEAKERS_LISTED = 15


def trials(scorer: Scorer, corpus: Corpus, seconds: float) -> Iterator[dict[str, object]]:
    (spec,) = scorer.specs.values()
    heard = {name.removeprefix(f"{corpus.name}.") for name in spec.training["speakers"]}
    rng, left = np.random.default_rng(0), dict.fromkeys(set(corpus.speakers) - heard, seconds)
    for clip in (corpus.clips[index] for index in rng.permutation(len(corpus.clips))):
        if left.get(clip.speaker, 0) <= 0:
            continue
        recorded = load_audio(clip.path)[:_LONGEST_SAMPLES]
        left[clip.speaker] -= len(recorded) / SAMPLE_RATE
        quiet = quiet_room(recorded, Acoustics([], []), rng).astype(np.float32)
        for room, samples in {"recorded": recorded, "quiet": quiet}.items():
            if (verdict := judge(scorer, samples)).score is not None:
                yield {
                    "label": clip.label or "none",
                    "speaker": clip.speaker,
                    "room": room,
                    "score": verdict.score,
                    "clips typical": verdict.severity == spec.scale.labels[0],
                }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model")
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--seconds", type=float, default=60, help="of audio for each speaker")
    arguments = parser.parse_args()
    scorer = Scorer(models=arguments.model, include_declined=True)
    for corpus in map(read_corpus, arguments.corpora):
        table = pd.DataFrame(trials(scorer, corpus, arguments.seconds))
        speakers = table.groupby(["label", "speaker", "room"]).mean()
        print(f"\n{corpus.name}: {table.speaker.nunique()} speakers, {len(table) // 2} clips")
        if table.speaker.nunique() <= _MOST_SPEAKERS_LISTED:
            print(speakers.unstack().round(2).to_string())
        summary = speakers.groupby(["label", "room"]).agg(
            speakers=("score", "size"),
            under_50=("score", lambda scores: (scores < 50).sum()),
            mean=("score", "mean"),
            lowest=("score", "min"),
            clips_typical=("clips typical", "mean"),
        )
        print(summary.round(2).to_string())


if __name__ == "__main__":
    main()
