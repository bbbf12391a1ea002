"""The learning rate and the end of training, as functions of the history, so they resume."""

import math
from collections.abc import Sequence

from voxgauge_train.papers.fitting.run_folder import Epoch
from voxgauge_train.papers.recipe import Recipe

_WARM_UP_SHARE = 0.03


def total_steps(recipe: Recipe, clips: int) -> int:
    steps = recipe.epochs * math.ceil(clips / recipe.batch_size)
    return min(steps, recipe.max_steps or steps)


def learning_rate(recipe: Recipe, history: Sequence[Epoch], step: int, total: int) -> float:
    if recipe.schedule == "cosine":
        warm_up = min(1, (step + 1) / (_WARM_UP_SHARE * total))
        return recipe.learning_rate * warm_up * (1 + math.cos(math.pi * step / total)) / 2
    if recipe.schedule == "plateau":
        waits = _epochs_since_best(history)
        return recipe.learning_rate / 2 ** sum(w % recipe.plateau_epochs == 0 for w in waits if w)
    return recipe.learning_rate


def is_finished(recipe: Recipe, history: Sequence[Epoch], total: int) -> bool:
    if not history:
        return False
    patience = recipe.early_stopping_epochs or math.inf
    return history[-1].steps >= total or _epochs_since_best(history)[-1] >= patience


def keeps_latest(recipe: Recipe, history: Sequence[Epoch]) -> bool:
    """Early stopping exports the best epoch. Otherwise validation chooses nothing."""
    return not recipe.early_stopping_epochs or _epochs_since_best(history)[-1] == 0


def _epochs_since_best(history: Sequence[Epoch]) -> list[int]:
    waits, wait, best = [], 0, math.inf
    for epoch in history:
        loss = epoch.loss if epoch.validation_loss is None else epoch.validation_loss
        wait = 0 if loss < best else wait + 1
        best = min(best, loss)
        waits.append(wait)
    return waits
