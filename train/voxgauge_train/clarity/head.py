"""Encodes a tape once, and trains the head on its tokens."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from voxgauge.features import Floats
from voxgauge_train.clarity import lessons
from voxgauge_train.clarity.network import (
    TOKEN_LIMIT,
    TOKENS,
    WINDOW_FRAMES,
    Heard,
    Network,
    new_head,
)
from voxgauge_train.clarity.studio import SPEAKING
from voxgauge_train.clarity.takes import Kind
from voxgauge_train.clarity.tape import Tape
from voxgauge_train.optimiser import Group, Optimiser, as_arrays, as_tensors, device
from voxgauge_train.whisper import TOKEN_FRAMES
from voxgauge_train.whisper.in_torch import OPERATIONS

_UNIT = TOKEN_LIMIT / 127
_WINDOWS_AT_ONCE = 64
_READ_FRAMES, _OTHER_WINDOWS = 7000, 24
_REASONS_WEIGHT = 3.0


@dataclass(frozen=True)
class Encoded:
    """Every window of a tape that has any sound."""

    tokens: torch.Tensor  # As 8-bit integers.
    speaking: torch.Tensor
    reasons: torch.Tensor
    certain: torch.Tensor
    owner: np.ndarray  # The recording that each is from, in order.

    @classmethod
    @torch.no_grad()
    def of(cls, tape: Tape, encoder: Mapping[str, Floats], rng: Generator) -> "Encoded":
        network = Network(as_tensors(encoder), OPERATIONS)
        lead = rng.integers(WINDOW_FRAMES // 2, size=len(tape.records))
        counts = -(-(lead + tape.records["frames"] - TOKENS // 2) // WINDOW_FRAMES).clip(max=-1)
        owner = np.repeat(np.arange(len(counts)), counts)
        first = (np.arange(len(owner)) - np.searchsorted(owner, owner)) * WINDOW_FRAMES
        parts = []
        for at in tqdm(_in_batches(len(owner)), "encode", disable=None):
            windows = tape.cut(owner[at], WINDOW_FRAMES, first[at] - lead[owner[at]], 0 * at + 1)
            with torch.autocast(device().type, torch.bfloat16):
                tokens = (network.encode(windows) / _UNIT).round().to(torch.int8)
            speaking = windows[:, TOKEN_FRAMES // 2 :: TOKEN_FRAMES, SPEAKING].clamp(min=0)
            parts.append(
                (tokens, speaking, *lessons.reasons_wanted(windows, tape.records[owner[at]]))
            )
        tokens, speaking, reasons, certain = map(torch.cat, zip(*parts, strict=True))
        return cls(tokens, speaking, reasons, certain, owner)

    def heard(self, network: Network, windows: np.ndarray) -> Heard:
        with torch.autocast(device().type, torch.bfloat16):
            return network.hear(self.tokens[windows].bfloat16() * _UNIT)


def fit_head(
    encoded: Encoded,
    tape: Tape,
    progress: Iterable[float],
    rng: Generator,
    report: Callable[[str], None],
) -> dict[str, Floats]:
    network = Network(as_tensors(new_head(encoded.tokens.shape[2], rng)), OPERATIONS)
    optimiser = Optimiser(Group(list(network.weights.values()), 3e-3), weight_decay=0.1)
    kinds, owner = tape.records["kind"], encoded.owner
    edges = np.searchsorted(owner, np.arange(len(kinds) + 1))
    # Windows that must be declined are few, so they are drawn more often.
    declined = (encoded.reasons * encoded.certain).amax(1).cpu().numpy() > 0
    others = np.repeat(np.arange(len(owner)), (kinds[owner] != Kind.READ) * (1 + 2 * declined))
    batches, losses = tape.batches(kinds == Kind.READ, _READ_FRAMES, rng), []
    for done, chosen in zip(progress, batches, strict=False):
        read = [np.arange(edges[each], edges[each + 1]) for each in chosen.tolist()]
        windows = np.concatenate([*read, others[rng.integers(len(others), size=_OTHER_WINDOWS)]])
        heard = encoded.heard(network, windows)
        pieces = heard.phones[:-_OTHER_WINDOWS].split([len(each) for each in read])
        logits = pad_sequence([piece.flatten(0, 1) for piece in pieces], batch_first=True)
        parts = [
            lessons.phone_loss(logits, tape.phones(chosen), [len(each) * TOKENS for each in read]),
            lessons.crossed(heard.speaking[..., 0], encoded.speaking[windows]),
            _REASONS_WEIGHT
            * lessons.crossed(heard.reasons, encoded.reasons[windows], encoded.certain[windows]),
        ]
        optimiser.step(torch.stack(parts).sum(), done)
        losses.append([part.item() for part in parts])
        if len(losses) % 1000 == 0:
            report(f"head, {done:.0%}: losses {np.mean(losses[-1000:], axis=0).round(3)}")
    return as_arrays(network.weights)


@torch.no_grad()
def pooled_recordings(encoded: Encoded, head: Mapping[str, Floats]) -> np.ndarray:
    """For each recording, the mean of what the score reads, over the speech that may be scored.
    Without any, its row is NaN."""
    network = Network(as_tensors(head), OPERATIONS)
    rows = [
        network.pooled_sounds(encoded.heard(network, at)).float().cpu().numpy()
        for at in _in_batches(len(encoded.owner))
    ]
    fit = 1 - encoded.reasons[:, 2:].amax(1)
    weights = (encoded.speaking.sum(1) * fit).cpu().numpy()[:, None]
    starts = np.flatnonzero(np.diff(encoded.owner, prepend=-1))
    totals, sums = (np.add.reduceat(each, starts) for each in (weights, np.vstack(rows) * weights))
    return np.asarray(sums / np.where(totals > 0, totals, np.nan))


def _in_batches(count: int) -> list[np.ndarray]:
    return np.array_split(np.arange(count), -(-count // _WINDOWS_AT_ONCE))
