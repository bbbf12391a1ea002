"""Chooses the clips to evaluate on, and says truthfully whether their speakers are new."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from voxgauge.models.spec import ModelSpec
from voxgauge_train.data.corpora import Clip
from voxgauge_train.errors import CorpusError

Novelty = Literal["unseen speakers", "speakers heard in training", "training speakers unknown"]


@dataclass(frozen=True)
class Selection:
    clips: list[Clip]
    novelty: Novelty
    left_out: list[str]  # Training speakers.


def select(
    clips: Sequence[Clip],
    spec: ModelSpec,
    *,
    include_seen: bool = False,
    namesakes: bool = False,
    left_out_in_turn: Collection[str] = (),
) -> Selection:
    """Speakers are told apart by id alone, so a moved or renamed corpus is still recognised.

    `namesakes` states that equal ids are other people, as between TORGO and UA-Speech.
    Those `left_out_in_turn` will each be scored by a bundle that never met them.
    """
    if namesakes:
        return Selection(list(clips), "unseen speakers", [])
    if "speakers" not in spec.training:
        return Selection(list(clips), "training speakers unknown", [])
    heard = {str(speaker).casefold() for speaker in spec.training["speakers"]}
    seen = {clip.speaker for clip in clips if clip.speaker.casefold() in heard}
    seen -= set(left_out_in_turn)
    if seen and include_seen:
        return Selection(list(clips), "speakers heard in training", [])
    unseen = [clip for clip in clips if clip.speaker not in seen]
    if not unseen:
        raise CorpusError(
            f"{spec.name} was trained on every one of these speakers; use --include-seen to measure"
            " it anyway, or --namesakes if they are other people with the same ids"
        )
    return Selection(unseen, "unseen speakers", sorted(seen))
