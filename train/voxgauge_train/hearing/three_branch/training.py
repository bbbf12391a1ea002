"""A whole run of the three-branch network, from its data to its results."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from voxgauge_train.data.corpora import cpc3, cpc3_split
from voxgauge_train.hearing.metrics import Agreement, agreement
from voxgauge_train.hearing.three_branch.data import from_cpc3, from_scenes
from voxgauge_train.hearing.three_branch.run import Item, Run
from voxgauge_train.hearing.three_branch.settings import Settings


def train_on_cpc3(
    data: Path,
    folder: Path,
    settings: Settings,
    split: cpc3_split.Split,
    most: int | None,
    epochs: int,
    report: Callable[[str], None],
) -> dict[str, Agreement]:
    """Also writes a submission for every set besides `train`."""
    root = cpc3.find_root(data)
    settings = replace(
        settings, format=2 if split == "unseen" else 1, data="cpc3", split=split, most=most
    )
    signals = cpc3_parts(root, settings)
    # Read now, so that a fault in them shows before the hours of training.
    others = {
        name: cpc3.read_signals(root, name) for name in cpc3.set_names(root) if name != "train"
    }
    report(f"{len(signals[0])} signals for training and {len(signals[1])} for validation")
    run = Run.start(folder, settings)
    training, validation = (run.encode(from_cpc3(part)) for part in signals)
    run.fit(training, validation, epochs, report)
    results = {"validation": _judged(run, validation)}
    for name, listed in others.items():
        if items := run.encode(from_cpc3(listed)):
            scores = [float(ears.max()) for ears in run.predict(items)]
            cpc3.write_submission(folder / f"submission.{name}.csv", listed, scores)
            if all(item.score is not None for item in items):
                results[name] = _judged(run, items)
    return results


def cpc3_parts(root: Path, settings: Settings) -> list[list[cpc3.Signal]]:
    """The signals for training and for validation."""
    parts = cpc3_split.split(cpc3.read_signals(root, "train"), settings.split, settings.seed)
    rng, most = np.random.default_rng(settings.seed), settings.most
    return [
        [part[index] for index in sorted(rng.permutation(len(part))[:count])]
        for part, count in zip(parts, (most, most and most // 4), strict=True)
    ]


def train_on_scenes(
    data: Path,
    folder: Path,
    settings: Settings,
    most: int | None,
    epochs: int,
    report: Callable[[str], None],
) -> dict[str, Agreement]:
    run = Run.start(folder, replace(settings, data="scenes", most=most))
    training = run.encode(from_scenes(data / "training", most))
    validation, test = (
        run.encode(from_scenes(data / part, most and most // 4)) for part in ("validation", "test")
    )
    run.fit(training, validation, epochs, report)
    return {"validation": _judged(run, validation), "test": _judged(run, test)}


def _judged(run: Run, items: Sequence[Item]) -> Agreement:
    better_ears = [ears.max() for ears in run.predict(items)]
    return agreement(better_ears, np.array([item.score for item in items]))
