"""Learning curves, confusion matrices, box plots and the comparison of variants."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from sklearn.metrics import ConfusionMatrixDisplay

from voxgauge_train.papers.experiments.outcome import Row
from voxgauge_train.papers.fitting.run_folder import Epoch

_SPLITS = {"random": "random split", "speakers": "unseen speakers"}
_DPI = 72


def draw_row(path: Path, row: Row, history: Sequence[Epoch]) -> None:
    """The curves are those of the first trial."""
    figure = Figure(figsize=(13, 3.4), layout="constrained")
    figure.suptitle(f"{row.variant}, {_SPLITS[row.protocol]}")
    loss, accuracy, confusion, boxes = figure.subplots(1, 4)
    _curves(loss, history, "loss")
    _curves(accuracy, history, "accuracy")
    ConfusionMatrixDisplay(np.array(row.confusion), display_labels=row.labels).plot(
        ax=confusion, cmap="Blues", colorbar=False, values_format="d", xticks_rotation=30
    )
    measures = ["accuracy", "precision", "recall"]
    values = [[figures[measure] for figures in row.classes.values()] for measure in measures]
    boxes.boxplot(values, tick_labels=measures)
    boxes.set_xlabel("each class against the rest")
    for axes in (accuracy, boxes):
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.savefig(path, dpi=_DPI)


def draw_comparison(path: Path, rows: Sequence[Row]) -> None:
    names = list(dict.fromkeys(row.variant for row in rows))
    figure = Figure(figsize=(7, 1.3 + 0.25 * len(names)), layout="constrained")
    axes = figure.subplots()
    for colour, (protocol, label) in zip(("C0", "C1"), _SPLITS.items(), strict=True):
        if chosen := [row for row in rows if row.protocol == protocol]:
            places = [names.index(row.variant) for row in chosen]
            lows, highs = np.transpose([row.interval for row in chosen])
            axes.hlines(places, lows, highs, colour, alpha=0.6)
            axes.plot([row.accuracy for row in chosen], places, "o", color=colour, label=label)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="accuracy, with its 95% interval", ylim=(len(names) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(path, dpi=_DPI)


def _curves(axes: Axes, history: Sequence[Epoch], measure: str) -> None:
    epochs = [epoch.epoch for epoch in history]
    for part, field in {"training": measure, "validation": f"validation_{measure}"}.items():
        if None not in (values := [getattr(epoch, field) for epoch in history]):
            axes.plot(epochs, values, ".-", label=part)
    axes.set(xlabel="epoch", ylabel=measure)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(frameon=False)
