"""Scores a corpus's words and sentences once, and plays them back as days of practice."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from voxgauge import Scorer
from voxgauge.results import Result
from voxgauge.sources.decoding import open_recording
from voxgauge_train.data.corpora import Clip, read_corpus

PROMPTS = ("word", "sentence")


@dataclass(frozen=True)
class Take:
    clip: Clip
    results: list[Result]
    seconds: float


def score_corpus(corpus: Path, scorer: Scorer) -> dict[tuple[str, str, str], list[Take]]:
    """By kind of prompt, speaker and microphone."""
    takes = defaultdict(list)
    for clip in read_corpus(corpus).clips:
        if clip.prompt_kind in PROMPTS:
            with open_recording(clip.path) as recording:
                scorer.reset(recording.sample_rate)
                results = [result for block in recording.blocks for result in scorer.push(block)]
            take = Take(clip, results + scorer.flush(), scorer.offset_s)
            takes[clip.prompt_kind, clip.speaker, clip.microphone].append(take)
    return dict(takes)


def in_a_row(takes: Iterable[Take]) -> tuple[list[Result], float]:
    """Their results as one stream, and its length."""
    results, start_s = [], 0.0
    for take in takes:
        results += [replace(each, offset_s=start_s + each.offset_s) for each in take.results]
        start_s += take.seconds
    return results, start_s
