"""Fits a student to the teacher's score of each take, whatever its pace and surroundings."""

from collections.abc import Callable, Iterable

import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from voxgauge_train.clarity.lessons import crossed
from voxgauge_train.clarity.studio import HEARINGS, NOISE_DB, SPEAKING, SPEECH_DB
from voxgauge_train.clarity.takes import Kind
from voxgauge_train.clarity.tape import Tape
from voxgauge_train.optimiser import Group, Optimiser, device
from voxgauge_train.papers.distilling.students import CLASSES, HOP_FRAMES, SILENCE, Cnn, Lstm

_ODDS = {Kind.RECORDED: 1.0, Kind.VOCODED: 1.0, Kind.GARBLED: 0.5, Kind.EXERCISE: 2.0}
_WORD_ODDS = 0.3
_HOPS = 14
_KNOTS, _TRACT_CHANGE, _BEND_BANDS, _CONTRAST_CHANGE, _COLOUR = 5, 0.06, 1.5, 0.12, 0.1
_LEAST_SNR_DB = 4.0
_LEAST_EXERCISE_HOPS = 2.5
_LOSS_WEIGHTS = {"take": 12.0, "agreement": 8.0, "hop": 0.5, "exercise": 1.0}


def fit(
    student: Cnn | Lstm,
    tape: Tape,
    scores: np.ndarray,
    progress: Iterable[float],
    *,
    batch_frames: int,
    rng: Generator,
    report: Callable[[str], None] = lambda _: None,
) -> None:
    """`scores` runs from 0 to 1, and has a value for each take of the tape."""
    student.to(device()).train()
    optimiser = Optimiser(Group(list(student.parameters()), 4e-3), weight_decay=0.1)
    takes = tape.records[::HEARINGS]
    odds = np.array([_ODDS.get(kind, 0) for kind in Kind])[takes["kind"]]
    odds *= np.where(takes["word"], _WORD_ODDS, 1)
    odds, reported = odds / odds.sum(), 0.0
    size = max(batch_frames // (2 * _HOPS * HOP_FRAMES), 1)
    for done in progress:
        chosen = rng.choice(len(odds), size, p=odds)
        # Each take twice: as it was said, and at another pace in another room.
        first = chosen * HEARINGS
        heard = _from_onset(tape, np.r_[first, first + rng.integers(1, HEARINGS, len(first))], rng)
        facts = np.tile([scores[chosen], takes["kind"][chosen] == Kind.EXERCISE], 2)
        with torch.autocast(device().type, torch.bfloat16):
            logits = student(_as_another_voice(heard[:, :, :SPEAKING]))
        losses = _losses(logits.float(), heard, *torch.tensor(facts, device=device()).float())
        weighted = [losses[name] * each for name, each in _LOSS_WEIGHTS.items()]
        optimiser.step(torch.stack(weighted).sum(), done)
        if done >= reported + 0.2:
            reported = done
            report(f"{done:.0%}: " + ", ".join(f"{n} {x.item():.3f}" for n, x in losses.items()))
    student.eval()


def _from_onset(tape: Tape, chosen: np.ndarray, rng: Generator) -> torch.Tensor:
    """The runtime starts an utterance within a hop of its first speech."""
    first = tape.onsets[chosen] - rng.uniform(0, HOP_FRAMES, len(chosen))
    pace = np.exp(rng.normal(0, 0.1, len(chosen)))
    return tape.cut(chosen, _HOPS * HOP_FRAMES, first, pace)


def _as_another_voice(frames: torch.Tensor) -> torch.Tensor:
    """Another vocal tract, colour and floor. Without them, so small a network learns the voices."""
    count, length, bands = frames.shape
    knots = torch.randn(2, count, _KNOTS, device=frames.device)
    bend, colour = functional.interpolate(knots, bands, mode="linear", align_corners=True)
    scale = 1 + _TRACT_CHANGE * torch.randn(count, 1, device=frames.device)
    places = torch.arange(bands, device=frames.device) * scale + _BEND_BANDS * bend
    places = places.round().clamp(0, bands - 1).long()[:, None].expand(-1, length, -1)
    contrast = 1 + _CONTRAST_CHANGE * torch.randn(count, 1, 1, device=frames.device)
    moved = (frames.gather(2, places) - 1) * contrast.clamp(min=0.9) + 1 + _COLOUR * colour[:, None]
    return torch.where(frames > SILENCE, moved.clamp(min=SILENCE), SILENCE)


def _losses(
    logits: torch.Tensor, heard: torch.Tensor, wanted: torch.Tensor, exercise: torch.Tensor
) -> dict[str, torch.Tensor]:
    speaking = heard[:, :, SPEAKING].clamp(min=0)
    speech, noise = ((10 ** (heard[:, :, n] / 10) * speaking).sum(1) for n in (SPEECH_DB, NOISE_DB))
    audible = speech > noise * 10 ** (_LEAST_SNR_DB / 10)
    new = speaking.reshape(len(heard), -1, HOP_FRAMES).mean(2) * audible[:, None]
    # The first result waits for a second of speech, or for the end of a word.
    so_far = new.cumsum(1)
    ripe = (so_far >= 3.5) | (so_far >= so_far[:, -1:])
    counted = torch.diff((so_far * ripe).cummax(1).values, dim=1, prepend=so_far[:, :1] * 0)
    rated = counted * (1 - exercise[:, None])
    values = torch.linspace(1, 0, CLASSES, device=logits.device)
    shares = logits[:, :, :CLASSES].log_softmax(2)
    score = ((shares.exp() @ values) * rated).sum(1) / (rated.sum(1) + 1e-6)
    evidence = (rated.sum(1) / 4).clamp(max=1)
    soft = (1 - (wanted.clamp(0, 1)[:, None] - values).abs() * (CLASSES - 1)).clamp(min=0)
    plain, varied = score.chunk(2)
    sure = counted * torch.where(exercise[:, None] > 0, so_far >= _LEAST_EXERCISE_HOPS, True)
    return {
        "take": (evidence * (score - wanted) ** 2).mean(),
        "agreement": (torch.minimum(*evidence.chunk(2)) * (plain - varied) ** 2).mean(),
        "hop": -((shares * soft[:, None]).sum(2) * rated).sum() / (rated.sum() + 1),
        "exercise": crossed(logits[:, :, CLASSES], exercise[:, None].expand_as(sure), sure)
        / (sure.mean() + 1e-3),
    }
