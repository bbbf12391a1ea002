"""Trains the edge network on scored examples and on remixed windows, with PyTorch."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from voxgauge.features import Floats
from voxgauge_train.hearing.examples import Shard
from voxgauge_train.hearing.metrics import agreement
from voxgauge_train.hearing.streaming import losses
from voxgauge_train.hearing.streaming.network import Network
from voxgauge_train.hearing.streaming.remix import Remixer
from voxgauge_train.hearing.streaming.teacher import Teacher
from voxgauge_train.hearing.streaming.weights import encoder_weights, new_head
from voxgauge_train.hearing.streaming.windows import Labelled, Windows, varied
from voxgauge_train.optimiser import Group, Optimiser, as_arrays, as_tensors, device
from voxgauge_train.whisper.in_torch import OPERATIONS

_ENCODER_LEARNING_RATE, _HEAD_LEARNING_RATE, _TEACHER_LEARNING_RATE = 4e-4, 1.2e-3, 3e-3
# The encoder's rate is for a batch of this size, and falls slowly for smaller ones.
_FULL_BATCH = 128
_REMIXED_PER_LABELLED = 2
# The weight of the teacher's scores as the run goes on: it must first learn, and real labels
# have the last word.
_TRUST = (0, 0.1, 0.6, 1), (0, 1, 1, 0.3)
_STANDARDISING_WINDOWS = _VALIDATION_BATCH = 128
_STEPS_BETWEEN_SHARDS = 50
_CHECKS = 10

Weights = dict[str, Floats]


@dataclass(frozen=True, kw_only=True)
class Plan:
    whisper: str  # A name on Hugging Face, or a folder.
    recogniser: Path | None = None  # Weights to start from in place of Whisper's own.
    layers: int  # How many of the encoder's are kept.
    steps: int
    seconds: float | None = None  # The run ends after `steps` or these, whichever is sooner.
    batch: int  # Labelled windows in a step.
    seed: int
    bfloat16: bool


def fit(
    training: Iterable[Shard],
    validation: Iterable[Shard],
    plan: Plan,
    report: Callable[[str], None],
    keep: Callable[[Weights, dict[str, Any]], None] = lambda weights, record: None,
) -> tuple[Weights, dict[str, Any]]:
    """The weights with the least validation loss, and a record for the bundle.

    `training` is iterated again and again, and must give each shard once, so scenes can still be
    made while this runs. `keep` is given each result that is the best so far.
    """
    trainer, checked = _Trainer(plan), Labelled()
    trainer.add(training)
    for examples, _ in validation:
        checked.add(examples)
    trainer.standardise()
    start, step, checks, progress, least = time.monotonic(), 0, 0, 0.0, np.inf
    best = trainer.result(step)
    while progress < 1:
        trainer.step(progress)
        step += 1
        progress = max(step / plan.steps, (time.monotonic() - start) / (plan.seconds or np.inf))
        if step % _STEPS_BETWEEN_SHARDS == 0:
            trainer.add(training)
        if int(progress * _CHECKS) > checks:
            checks, (loss, findings) = int(progress * _CHECKS), trainer.validate(checked)
            report(f"step {step}, {min(progress, 1):.0%} done: {findings}")
            if loss < least:
                least, best = loss, trainer.result(step)
                keep(*best)
    return best


class _Trainer:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._rng = plan, np.random.default_rng(plan.seed)
        torch.manual_seed(plan.seed)
        encoder = encoder_weights(plan.whisper, plan.recogniser, plan.layers)
        head = new_head(len(encoder["conv1.bias"]), self._rng)
        weights = as_tensors(encoder | head)
        self._network, self._teacher = Network(weights, OPERATIONS), Teacher().to(device())
        tuned = {*encoder, "contrast.weight"}
        trained = [name for name in weights if name not in ("positions", "usual")]
        rate = _ENCODER_LEARNING_RATE * min(plan.batch / _FULL_BATCH, 1) ** 0.25
        self._optimiser = Optimiser(
            Group([weights[n] for n in trained if n in tuned], rate, 0.08),
            Group([weights[n] for n in trained if n not in tuned], _HEAD_LEARNING_RATE),
        )
        self._teacher_optimiser = Optimiser(
            Group(list(self._teacher.parameters()), _TEACHER_LEARNING_RATE, 0.01)
        )
        self._labelled, self._remixer = Labelled(), Remixer()

    def add(self, shards: Iterable[Shard]) -> None:
        for examples, ingredients in shards:
            self._labelled.add(examples)
            if ingredients:
                self._remixer.add(ingredients)

    @torch.no_grad()
    def standardise(self) -> None:
        """Whisper's outputs are mostly position and a few large channels, which slows learning."""
        tokens = self._network.hear(self._drawn(_STANDARDISING_WINDOWS).frames).tokens
        usual, weights = tokens.mean(0), self._network.weights
        scale = 1 / ((tokens - usual).std((0, 1)) + 1e-3)
        weights["early.weight"].copy_(scale)
        weights["late.weight"].copy_(scale)
        weights["usual"].copy_(usual * scale)

    def step(self, progress: float) -> None:
        windows = self._drawn(self._plan.batch)
        if len(self._remixer):
            remixed = self._remixer.windows(_REMIXED_PER_LABELLED * self._plan.batch, self._rng)
            teacher_losses = losses.haspi_losses(self._teacher(windows), windows)
            self._teacher_optimiser.step(losses.total(teacher_losses), progress)
            windows = windows.joined(self._taught(remixed, float(np.interp(progress, *_TRUST))))
        frames = varied(windows.frames, self._rng)
        outputs = losses.predict(self._network, frames, windows, self._plan.bfloat16)
        self._optimiser.step(losses.total(losses.network_losses(outputs, windows)), progress)

    @torch.no_grad()
    def validate(self, examples: Labelled) -> tuple[float, str]:
        rng, loss, rows = np.random.default_rng(0), 0.0, []
        for first in range(0, len(examples), _VALIDATION_BATCH):
            chosen = np.arange(len(examples))[first : first + _VALIDATION_BATCH]
            windows = examples.windows(chosen, rng, anywhere_share=0)
            outputs = losses.predict(self._network, windows.frames, windows, self._plan.bfloat16)
            loss += float(losses.total(losses.network_losses(outputs, windows))) * len(chosen)
            taught = self._teacher(windows)["scores"]
            columns = [outputs["scores"].sigmoid(), taught.sigmoid(), windows.scores]
            columns += [outputs["two_voices"] > 0, windows.two_voices]
            rows.append([each.flatten().cpu().numpy() for each in columns])
        ours, teachers, wanted, said, two = map(np.concatenate, zip(*rows, strict=True))
        findings = [f"loss {loss / len(examples):.3f}", f"{agreement(100 * ours, 100 * wanted)}"]
        if len(self._remixer):
            findings += [
                f"the teacher's Pearson {agreement(teachers, wanted).pearson}",
                f"two voices in {said[two == 1].sum()} of {np.sum(two == 1)} windows with two,"
                f" and {said[two == 0].sum()} of {np.sum(two == 0)} without",
            ]
        return loss, "; ".join(findings)

    def result(self, steps: int) -> tuple[Weights, dict[str, Any]]:
        plan = self._plan
        weights = {name: each.copy() for name, each in as_arrays(self._network.weights).items()}
        return weights, {
            "whisper": plan.whisper,
            "from_recogniser": plan.recogniser is not None,
            "layers": plan.layers,
            "steps": steps,
            "batch": plan.batch,
            "seed": plan.seed,
            "bfloat16": plan.bfloat16,
            "examples": len(self._labelled),
            "ingredients": len(self._remixer),
        }

    def _drawn(self, count: int) -> Windows:
        chosen = self._rng.integers(len(self._labelled), size=count)
        return self._labelled.windows(chosen, self._rng, anywhere_share=0.1)

    @torch.no_grad()
    def _taught(self, windows: Windows, trust: float) -> Windows:
        taught, spoken = self._teacher(windows), windows.spoken.any(1)[:, None]
        return replace(
            windows,
            scores=taught["scores"].sigmoid() * spoken,
            correlations=taught["correlations"].where(spoken[..., None], torch.nan),
            weights=windows.weights * trust,
        )
