"""Divides CPC3's scored signals into those for training and those for validation."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from voxgauge_train.data.corpora.cpc3 import Signal
from voxgauge_train.errors import CorpusError

Split = Literal["unseen", "sentences", "paper"]
_Flags = NDArray[np.bool_]

_PAPER_VALIDATION_SHARE = 3110 / 15_520
_SENTENCES_SHARE = 0.1
_MOST_DROPPED_SHARE = 0.3
# The most systems or listeners that are held out, and the draws for each pair of counts.
_MOST_HELD_OUT, _DRAWS = 4, 12


def split(signals: Sequence[Signal], how: Split, seed: int) -> tuple[list[Signal], list[Signal]]:
    """Signals for training and for validation.

    - `unseen`: no target sentence, listener or system is on both sides, which is the rule of the
      challenge's baseline. Signals that would join the two sides are dropped.
    - `sentences`: no target sentence is on both sides, and nothing is dropped.
    - `paper`: validates on CEC3 or, since the public training set has none of it, on a random
      3,110 in 15,520, which shares sentences, listeners and systems with training.
    """
    rng = np.random.default_rng(seed)
    scored = [signal for signal in signals if signal.correctness is not None]
    if not scored:
        raise CorpusError(f"none of {len(signals)} training signals has a correctness")
    if how == "unseen":
        sides = _unseen(scored, rng)
    else:
        if how == "sentences":
            held = _share(_sentences(scored), _SENTENCES_SHARE, rng)
        elif not (held := np.array([each.challenge == "CEC3" for each in scored])).any():
            held = _share(np.arange(len(scored)), _PAPER_VALIDATION_SHARE, rng)
        sides = ~held, held
    training, validation = ([scored[index] for index in np.flatnonzero(side)] for side in sides)
    if not training or not validation:
        raise CorpusError(
            f"the {how} split of {len(scored)} scored signals leaves {len(training)} for training"
            f" and {len(validation)} for validation"
        )
    return training, validation


def _unseen(signals: Sequence[Signal], rng: Generator) -> tuple[_Flags, _Flags]:
    """Of many draws, the one that validates on most without dropping too many."""
    systems, listeners = (
        _numbered(s.system for s in signals),
        _numbered(s.listener for s in signals),
    )
    sentences, drawn = _sentences(signals), []
    counts = range(1, _MOST_HELD_OUT + 1)
    for system_count, listener_count, _ in product(counts, counts, range(_DRAWS)):
        new_system = np.isin(systems, rng.permutation(systems.max() + 1)[:system_count])
        heard = rng.permutation(np.unique(listeners[new_system]))
        new_listener = np.isin(listeners, heard[:listener_count])
        drawn.append(_apart(~new_system & ~new_listener, new_system & new_listener, sentences))

    def merit(sides: tuple[_Flags, _Flags]) -> tuple[bool, float, int]:
        training, validation = sides
        excess = max(np.mean(~training & ~validation) - _MOST_DROPPED_SHARE, 0)
        return bool(training.any()), -excess, validation.sum()

    return max(drawn, key=merit)


def _apart(training: _Flags, validation: _Flags, sentences: np.ndarray) -> tuple[_Flags, _Flags]:
    """Gives validation the sentences that cost training least, and drops its other signals."""
    lost, gained = (np.bincount(sentences, side) for side in (training, validation))
    wanted = np.flatnonzero(gained)
    wanted = wanted[np.argsort(lost[wanted] / gained[wanted], kind="stable")]
    dropped = np.sum(~training) + np.cumsum(lost[wanted] - gained[wanted])
    affordable = np.flatnonzero(dropped <= _MOST_DROPPED_SHARE * len(sentences))
    held = np.isin(sentences, wanted[: affordable.max(initial=0) + 1])
    return training & ~held, validation & held


def _sentences(signals: Sequence[Signal]) -> np.ndarray:
    """A scene has one sentence, and several scenes can have the same."""
    prompts = {(each.challenge, each.scene): each.prompt for each in signals if each.scene}
    return _numbered(
        prompts.get((each.challenge, each.scene or ""), each.prompt) or each.scene or each.name
        for each in signals
    )


def _numbered(names: Iterable[str | None]) -> np.ndarray:
    return np.unique([name or "" for name in names], return_inverse=True)[1]


def _share(groups: np.ndarray, share: float, rng: Generator) -> _Flags:
    count = groups.max() + 1
    return np.isin(groups, rng.permutation(count)[: max(1, round(share * count))])
