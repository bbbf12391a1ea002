"""Presents the validity findings as tables and a picture."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import pandas as pd
from matplotlib.figure import Figure

from voxgauge.models.spec import ModelSpec
from voxgauge_train.evaluation.validity import conditions, pace
from voxgauge_train.evaluation.validity.figures import GRADES, Finding
from voxgauge_train.evaluation.validity.findings import shifts, slurred_scores
from voxgauge_train.evaluation.validity.speakers import rated, rows, speaker_means

_COLOURS = dict(zip(GRADES, ("#0072b2", "#009e73", "#e69f00", "#d55e00"), strict=True))
_MARKERS = dict(zip(GRADES, "os^D", strict=True))


def as_markdown(
    spec: ModelSpec,
    trials: pd.DataFrame,
    found: Sequence[Finding],
    untouched: Sequence[Finding] = (),
) -> str:
    """`untouched` are the same findings without the speakers who guided the design."""
    others = {finding.measure: f"{finding.value:.3g}" for finding in untouched}
    lines = [f"# Validity of {spec.name} ({spec.version})", ""]
    header = "| Measure | Value | 95% interval | Bound | Met |"
    header += " Without those who guided the design |" if others else ""
    lines += [header, "| --- " * (header.count("|") - 1) + "|"]
    for finding in found:
        span = "{:.2f} to {:.2f}".format(*finding.interval) if finding.interval else ""
        bounds = {"at least": finding.least, "at most": finding.most}
        target = "".join(f"{side} {at:g}" for side, at in bounds.items() if at is not None)
        met = target and ("yes" if finding.met else "**no**")
        lines.append(f"| {finding.measure} | {finding.value:.3g} | {span} | {target} | {met} |")
        lines[-1] += f" {others.get(finding.measure, '')} |" if others else ""
    clean = rows(trials, "graded")
    words = speaker_means(clean[clean.kind == "word"]).score
    speakers = rated(clean[clean.kind == "sentence"], spec).sort_values("score", ascending=False)
    lines += ["", "| Speaker | Label | Rated | Sentences | Words |", "| --- " * 5 + "|"]
    for name, row in speakers.iterrows():
        word = f"{words[name]:.1f}" if name in words else ""
        lines.append(f"| {name} | {row.label} | {row.rating} | {row.score:.1f} | {word} |")
    counts = trials.groupby("set").speaker.nunique()
    tested = ", ".join(f"{count} {name}" for name, count in counts.items() if count)
    return "\n".join([*lines, "", f"Speakers: {tested}.", ""])


def write(
    folder: Path, spec: ModelSpec, trials: pd.DataFrame, found: Sequence[Finding], text: str
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "validity.md").write_text(text, encoding="utf-8")
    (folder / "validity.json").write_bytes(
        msgspec.json.format(msgspec.json.encode(found, enc_hook=float))
    )
    trials.to_csv(folder / "trials.csv", index=False, float_format="%.2f")
    _draw(folder / "validity.png", spec, trials)


def _draw(path: Path, spec: ModelSpec, trials: pd.DataFrame) -> None:
    figure = Figure(figsize=(13, 4.2), layout="constrained")
    groups, moves, slurring = figure.subplots(1, 3, width_ratios=[3, 3.6, 1.6])
    clean = rows(trials, "graded")
    graded = speaker_means(clean[clean.kind == "sentence"])
    others = speaker_means(rows(trials, "parkinson", "common_floor")).sort_values("label")
    accented = speaker_means(rows(trials, "accented"))
    for label in GRADES:
        style = {"color": _COLOURS[label], "marker": _MARKERS[label]}
        scores = graded.score[graded.label == label]
        groups.scatter([label] * len(scores), scores, **style)
        for change in pace.PACES + conditions.HARMLESS:
            moved = shifts(trials, change.__name__).query("label == @label").score
            moves.scatter([change.__name__.replace("_", "\n")] * len(moved), moved, **style)
        for _, course in slurred_scores(trials).reindex(scores.index).iterrows():
            slurring.plot(course.index, course, **style)
    groups.scatter(["accented"] * len(accented), accented.score, color="grey", marker="_")
    groups.scatter([name.replace("_", "\n") for name in others.label], others.score, color="grey")
    for boundary in spec.scale.boundaries:
        groups.axhline(boundary, color="grey", linestyle=":")
    groups.set(title=f"{spec.name}: speakers on sentences", ylabel="score", ylim=(0, 102))
    groups.tick_params(axis="x", labelsize="small")
    moves.tick_params(axis="x", labelsize="x-small")
    moves.axhspan(-5, 5, color="#eeeeee", zorder=0)
    moves.set(title="Change of pace or surroundings", ylabel="change of score")
    slurring.set(title="Slurred", xlabel="level", ylim=(0, 102))
    figure.savefig(path, dpi=100)
