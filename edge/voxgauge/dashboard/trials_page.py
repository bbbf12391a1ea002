"""The analysis of `voxgauge compare` for the dashboard's trials, and those trials as CSV."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from voxgauge.batch.cells import spreadsheet_cell
from voxgauge.comparison import Comparison, Trial, compare, table
from voxgauge.comparison.analysis import MOST_SETTINGS, name_key
from voxgauge.comparison.page import render_page, template
from voxgauge.comparison.results_file import FULL_SCORES, MOST_GROUPS
from voxgauge.dashboard.trials import ListedTrial, TrialAnalysis
from voxgauge.errors import SettingsError

_NO_LABEL = "No label"
_MEASURES = {
    "score": "score",
    "left": "left ear's score",
    "right": "right ear's score",
    "mbstoi": "MBSTOI",
    "hasqi": "HASQI",
}
_REASONS = {
    "no_speech": "silent",
    "cut_short": "cut short",
    "too_short": "too short",
    "two_voices": "two talkers",
    "reference_not_found": "sentence not found",
}
_view = template(Path(__file__).with_name("templates") / "trials_analysis.html.jinja")


def analyse(job: TrialAnalysis) -> str:
    trials = [replace(each, label=(each.label or "").strip() or _NO_LABEL) for each in job.trials]
    trials.sort(key=lambda each: each.start.timestamp())
    if job.output == "csv":
        return _csv(trials)
    groups = _grouped(trials)
    comparisons = {
        name: _compared(each, job.measure, job.baseline) for name, each in groups.items()
    }
    measure = _MEASURES[job.measure]
    if job.output == "page":
        return render_page(comparisons, measure=measure)
    tables = {name: _cells(comparisons[name], groups[name], job.measure) for name in groups}
    return _view.render(comparisons=comparisons, tables=tables, measure=measure)


def _csv(trials: Sequence[ListedTrial]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(ListedTrial.__struct_fields__)
    for row in msgspec.to_builtins(trials):
        writer.writerow(map(spreadsheet_cell, row.values()))
    return "\N{BOM}" + text.getvalue()  # Excel reads UTF-8 only after it.


def _grouped(trials: Sequence[ListedTrial]) -> dict[str, list[ListedTrial]]:
    """Scores for other listeners, levels or methods are not alike. The latest group is first."""
    versions = len({each.model_version for each in trials}) > 1
    groups: dict[str, list[ListedTrial]] = {}
    for trial in reversed(trials):
        groups.setdefault(" · ".join(_conditions(trial, versions)), []).append(trial)
    if len(groups) > MOST_GROUPS:
        raise SettingsError(f"These trials are of over {MOST_GROUPS} listeners. Show fewer.")
    return {heading: group[::-1] for heading, group in groups.items()}


def _conditions(trial: ListedTrial, versions: bool) -> Iterator[str]:
    yield "With the clean sentence" if trial.reference else "Blind"
    yield f"hearing loss: {(trial.hearing_loss or 'none').replace('_', ' ')}"
    if trial.full_scale_db_spl:
        yield f"full scale {trial.full_scale_db_spl:g} dB SPL"
    if trial.target and not trial.reference:
        yield f"the {trial.target} talker"
    if versions and not trial.reference:
        yield f"model {trial.model_version}"
    if trial.snr is None:
        yield "no SNR given"


def _compared(trials: Sequence[ListedTrial], measure: str, baseline: str | None) -> Comparison:
    labels = {name_key(each.label or "") for each in trials}
    if len(labels) > MOST_SETTINGS:
        raise SettingsError(
            f"These trials have {len(labels)} labels, and {MOST_SETTINGS} can be compared."
            " Give all the trials of a setting one label."
        )
    return compare(
        [_trial(each, measure) for each in trials],
        baseline=baseline if baseline and name_key(baseline) in labels else None,
        full_score=FULL_SCORES[measure],
    )


def _trial(trial: ListedTrial, measure: str) -> Trial:
    alike = measure in ("left", "right") and trial.left is None and trial.right is None  # Mono.
    return Trial(
        setting=trial.label or "",
        score=getattr(trial, "score" if alike else measure),
        snr=trial.snr,
        sentence=name_key(trial.sentence or trial.reference or "") or None,
        reason=_REASONS.get(trial.reason or "", trial.reason),
        dead_ear=trial.dead_ear,
    )


def _cells(
    comparison: Comparison, trials: Sequence[ListedTrial], measure: str
) -> tuple[list[str], list[list[str]]]:
    """The table of `voxgauge compare`, with each ear's mean over the same trials."""
    header, rows = table.cells(comparison)
    if measure != "score" or all(each.left is None and each.right is None for each in trials):
        return header, rows
    place = header.index("mean")
    header[place : place + 1] = ["better ear", "left", "right"]
    for ear in ("right", "left"):
        settings = _compared(trials, ear, None).settings
        means = {name_key(each.setting): each for each in settings}
        for row, setting in zip(rows, comparison.settings, strict=True):
            own = means[name_key(setting.setting)]
            whole = own.mean if own.trials == setting.trials else None
            row.insert(
                place + 1, f"{whole.value:.1f}" if whole else "silent" * bool(setting.trials)
            )
    return header, rows
