"""Presents metrics as text, files and a picture."""

import csv
from collections.abc import Mapping
from pathlib import Path

import msgspec
import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import ConfusionMatrixDisplay

from voxgauge.models.spec import ModelSpec
from voxgauge.scoring.verdict import Verdict
from voxgauge.system.text import spreadsheet_text
from voxgauge_train.data.corpora import Clip
from voxgauge_train.evaluation.metrics import Metrics

_MOST_SPEAKERS_LISTED = 30


def as_text(title: str, metrics: Metrics) -> str:
    declined = ", ".join(f"{count} {reason}" for reason, count in metrics.declined.items())
    lines = [
        title,
        f"{metrics.clips} clips scored; declined: {declined or 'none'}",
        f"accuracy {metrics.accuracy:.1%}, balanced accuracy {metrics.balanced_accuracy:.1%}",
        "",
        f"{'class':<16} precision  recall     F1  clips",
    ]
    for label, row in metrics.classes.items():
        lines.append(
            f"{label:<16} {row.precision:>9.3f} {row.recall:>7.3f} {row.f1:>6.3f} {row.clips:>6}"
        )
    if len(metrics.speakers) <= _MOST_SPEAKERS_LISTED:
        lines += ["", f"{'speaker':<16} {'label':<17} score  clips"]
        for name, speaker in metrics.speakers.items():
            lines.append(f"{name:<16} {speaker.label:<16} {speaker.score:>6.1f} {speaker.clips:>6}")
    return "\n".join(lines)


def write_metrics(path: Path, spec: ModelSpec, corpus: str, novelty: str, metrics: Metrics) -> None:
    heading = {
        "model": spec.name,
        "version": spec.version,
        "corpus": corpus,
        "measured_on": novelty,
    }
    fields = heading | msgspec.to_builtins(metrics)
    path.write_bytes(msgspec.json.format(msgspec.json.encode(fields)))


def write_clips(path: Path, verdicts: Mapping[Clip, Verdict]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["path", "speaker", "label", "severity", "score", "reason"])
        for clip, verdict in verdicts.items():
            score = None if verdict.score is None else round(verdict.score, 2)
            texts = str(clip.path), clip.speaker, clip.label or "", verdict.severity or ""
            writer.writerow([*map(spreadsheet_text, texts), score, verdict.reason])


def draw_confusion(path: Path, title: str, metrics: Metrics) -> None:
    figure = Figure(figsize=(5.5, 5), layout="constrained")
    axes = figure.subplots()
    ConfusionMatrixDisplay(np.array(metrics.confusion), display_labels=list(metrics.classes)).plot(
        ax=axes, cmap="Blues", colorbar=False, values_format="d"
    )
    axes.set_title(title, fontsize="medium", wrap=True)
    figure.savefig(path, dpi=120)
