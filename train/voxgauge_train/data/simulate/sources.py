"""Chooses the healthy speech that training may hear."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from voxgauge_train.data.corpora import Clip, Corpus

_HELD_OUT_EVERY = 4


def healthy_clips(corpora: Iterable[Corpus], labels: Collection[str]) -> list[Clip]:
    """Clips with no label or one of `labels`, less every fourth speaker, kept for evaluation.

    Speakers are renamed `<corpus>.<speaker>`, since corpora reuse each other's ids.
    """
    chosen = []
    for corpus in corpora:
        clips = [clip for clip in corpus.clips if clip.label is None or clip.label in labels]
        held_out = set(sorted({clip.speaker for clip in clips})[2::_HELD_OUT_EVERY])
        chosen += [
            replace(clip, speaker=f"{corpus.name}.{clip.speaker}")
            for clip in clips
            if clip.speaker not in held_out
        ]
    return chosen
