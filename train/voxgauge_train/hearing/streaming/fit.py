"""Trains the edge network on scored examples, with PyTorch."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from voxgauge.features import Floats
from voxgauge_train.hearing.examples import Example
from voxgauge_train.hearing.metrics import Agreement, agreement
from voxgauge_train.hearing.pretrained import device
from voxgauge_train.hearing.streaming.batches import Framed, batch
from voxgauge_train.hearing.streaming.network import Network, Operations
from voxgauge_train.hearing.streaming.weights import from_whisper, new_head

_BATCH = 16
_ENCODER_LEARNING_RATE, _HEAD_LEARNING_RATE = 2e-4, 1.5e-3
# The encoder waits longer, so that a random head does not undo what it knows.
_ENCODER_WARM_UP, _HEAD_WARM_UP = 0.2, 0.03
_STANDARDISING_WINDOWS = 128
_REPORTS = 10
_LOSS_WEIGHTS = {"score": 1.0, "speech": 0.3, "correlations": 8.0, "fidelity": 5.0}

Windows = dict[str, torch.Tensor]


def _project(rows: torch.Tensor, matrix: Floats) -> torch.Tensor:
    with torch.autocast(device().type, enabled=False):
        return rows.float() @ torch.from_numpy(matrix).to(rows.device)


def _attention(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor) -> torch.Tensor:
    """On so few tokens, PyTorch's fused attention is the slower."""
    shares = (query.transpose(1, 2) * query.shape[-1] ** -0.5) @ key.permute(0, 2, 3, 1)
    return (shares.softmax(-1) @ value.transpose(1, 2)).transpose(1, 2)


OPERATIONS = Operations(
    reshape=torch.reshape,
    concat=torch.cat,
    mean=lambda rows, axis: rows.mean(axis, keepdim=True),
    largest=lambda rows, axis: rows.amax(axis, keepdim=True),
    relu=functional.relu,
    gelu=functional.gelu,
    sigmoid=torch.sigmoid,
    project=_project,
    linear=functional.linear,
    layer_norm=lambda rows, weight, bias: functional.layer_norm(rows, weight.shape, weight, bias),
    attention=_attention,
)


@dataclass(frozen=True, kw_only=True)
class Plan:
    whisper: str  # A name on Hugging Face, or a folder.
    steps: int
    seed: int
    bfloat16: bool


def fit(
    training: Iterable[Example],
    validation: Iterable[Example],
    plan: Plan,
    report: Callable[[str], None],
) -> tuple[dict[str, Floats], dict[str, Any]]:
    """The last step's weights, and a record for the bundle. Validation chooses nothing."""
    rng, encoder = np.random.default_rng(plan.seed), from_whisper(plan.whisper)
    head = new_head(len(encoder["conv1.bias"]), rng)
    network = Network(_tensors(encoder | head), OPERATIONS)
    learnt, checked = (list(map(Framed.of, part)) for part in (training, validation))
    sample = [learnt[index] for index in rng.integers(len(learnt), size=_STANDARDISING_WINDOWS)]
    _standardise(network, _tensors(batch(sample, rng, varied=True))["frames"])
    # The convolutions stay as they are, which saves a fifth of the work.
    tuned = [network.weights[name] for name in encoder if name.startswith("layers")]
    tuned.append(network.weights["contrast.weight"])
    new = [network.weights[name] for name in head if name not in ("contrast.weight", "usual")]
    weights = [each.requires_grad_() for each in tuned + new]
    optimizer = torch.optim.AdamW(
        [
            {"params": tuned, "lr": _ENCODER_LEARNING_RATE},
            {"params": new, "lr": _HEAD_LEARNING_RATE},
        ],
        betas=(0.9, 0.98),
        weight_decay=0.05,
        fused=True,
    )
    ramps = [partial(_ramp, plan.steps, share) for share in (_ENCODER_WARM_UP, _HEAD_WARM_UP)]
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, [*ramps])
    report(f"{len(learnt)} examples for training and {len(checked)} for validation")
    epochs = -(-plan.steps * _BATCH // len(learnt))
    order = np.concatenate([rng.permutation(len(learnt)) for _ in range(epochs)])
    for step, chosen in enumerate(order[: plan.steps * _BATCH].reshape(-1, _BATCH), start=1):
        windows = _tensors(batch([learnt[index] for index in chosen], rng, varied=True))
        losses = _losses(_outputs(network, windows, plan), windows)
        optimizer.zero_grad()
        torch.stack([losses[name] * each for name, each in _LOSS_WEIGHTS.items()]).sum().backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
        optimizer.step()
        schedule.step()
        if step % -(-plan.steps // _REPORTS) == 0 or step == plan.steps:
            found = _validate(network, checked, plan)
            report(f"step {step} of {plan.steps}: single windows have {found}")
    trained = {name: each.detach().cpu().numpy() for name, each in network.weights.items()}
    return trained, asdict(plan) | {"examples": len(learnt)}


def _ramp(steps: int, warm_up_share: float, step: int) -> float:
    return min((step + 1) / steps / warm_up_share, (1 - step / steps) / (1 - warm_up_share), 1)


@torch.no_grad()
def _standardise(network: Network, frames: torch.Tensor) -> None:
    """Whisper's outputs are mostly their position and a few large channels, which slow learning."""
    tokens = network.hear(frames).tokens
    usual = tokens.mean(0)
    scale = 1 / ((tokens - usual).std((0, 1)) + 1e-3)
    network.weights["norm.weight"].copy_(scale)
    network.weights["usual"].copy_(usual * scale)


def _tensors(windows: dict[str, Floats]) -> Windows:
    return {name: torch.from_numpy(each).to(device()) for name, each in windows.items()}


def _outputs(network: Network, windows: Windows, plan: Plan) -> Windows:
    with torch.autocast(device().type, torch.bfloat16, enabled=plan.bfloat16):
        sound = network.hear(windows["frames"])
        listeners = zip(windows["audiograms"].unbind(1), windows["gains_db"].unbind(1), strict=True)
        judged = torch.stack([network.judge(sound, *listener) for listener in listeners], 1)
    return {
        "score": network.dense(judged.float(), "score")[..., 0],
        "speech": sound.speech[..., 0].float(),
        "correlations": network.dense(judged.float(), "correlations"),
        "fidelity": sound.fidelity.float(),
    }


def _losses(outputs: Windows, wanted: Windows) -> Windows:
    def crossed(name: str) -> torch.Tensor:
        return functional.binary_cross_entropy_with_logits(
            outputs[name], wanted[name], reduction="none"
        )

    def squared(name: str) -> torch.Tensor:
        return ((outputs[name] - wanted[name].nan_to_num()) * wanted[name].isfinite()) ** 2

    return {
        "score": (crossed("score") * wanted["weight"]).mean(),
        "speech": crossed("speech").mean(),
        "correlations": (squared("correlations") * wanted["weight"][..., None]).mean(),
        "fidelity": squared("fidelity").mean(),
    }


@torch.no_grad()
def _validate(network: Network, examples: Sequence[Framed], plan: Plan) -> Agreement:
    rng, predicted, wanted = np.random.default_rng(0), [], []
    for first in range(0, len(examples), _BATCH):
        windows = batch(examples[first : first + _BATCH], rng, varied=False)
        predicted += [_outputs(network, _tensors(windows), plan)["score"].sigmoid().cpu().numpy()]
        wanted += [windows["score"]]
    return agreement(100 * np.concatenate(predicted).ravel(), 100 * np.concatenate(wanted).ravel())
