"""A comparison in words, as table cells and as CSV. Several come under a heading each."""

import csv
import io
from collections.abc import Iterator, Mapping

from voxgauge.batch.cells import spreadsheet_cell
from voxgauge.comparison.analysis import Comparison, Setting
from voxgauge.comparison.intervals import Estimate

_ESTIMATES = ("srt_db", "benefit_db", "mean", "difference")


def cells(comparison: Comparison) -> tuple[list[str], list[list[str]]]:
    """A header and a row for each setting. Brackets hold the 95% intervals."""
    places = _places(comparison)
    curves = any(setting.points for setting in comparison.settings)
    header = ["setting", "trials", "SRT (dB)", "benefit (dB)", "mean", "difference", "p", "real"]
    rows = [
        [
            each.setting,
            str(each.trials),
            _shown(each.srt_db, "z.1f"),
            _shown(each.benefit_db, "+z.1f"),
            _shown(each.mean, f".{places}f"),
            _shown(each.difference, f"+z.{places}f"),
            "-"
            if each.p_value is None
            else "<0.001"
            if each.p_value < 0.001
            else f"{each.p_value:.3f}",
            {True: "yes", False: "not shown", None: "-" if index else "baseline"}[each.real],
        ]
        for index, each in enumerate(comparison.settings)
    ]
    header, *rows = (row if curves else row[:2] + row[4:] for row in [header, *rows])
    return header, rows


def findings(comparison: Comparison) -> Iterator[str]:
    """What the table means, and what it leaves out, in sentences."""
    baseline, *others = comparison.settings
    if not others:
        yield f"{baseline.setting} is the only setting here, so nothing is compared."
    for setting in others:
        yield _verdict(setting, baseline.setting, _places(comparison))
    for setting in comparison.settings:
        if setting.note:
            yield f"{setting.setting}: {setting.note}"
        if setting.dead_ear:
            yield f"{setting.setting}: The {setting.dead_ear} ear was silent in every trial."
        if setting.shared_sentences == 0 and setting.trials and baseline.trials:
            yield f"{setting.setting}: No sentence is also the baseline's, so none is paired."
        if setting.left_out:
            counts = ", ".join(f"{count} ({why})" for why, count in setting.left_out.items())
            yield f"{setting.setting}: Trials left out: {counts}."


def records(comparisons: Mapping[str, Comparison]) -> Iterator[dict[str, object]]:
    """A flat row for each setting."""
    for group, comparison in comparisons.items():
        for setting in comparison.settings:
            row: dict[str, object] = {"group": group or None, "setting": setting.setting}
            row |= {"baseline": comparison.settings[0].setting, "trials": setting.trials}
            for name in _ESTIMATES:
                for part, suffix in [("value", ""), ("low", "_low"), ("high", "_high")]:
                    value = getattr(getattr(setting, name), part, None)
                    row[name + suffix] = None if value is None else round(value, 3) + 0.0
            yield row | {
                "p_value": None if setting.p_value is None else round(setting.p_value, 5),
                "real": setting.real,
                "criterion": comparison.criterion,
                "shared_sentences": setting.shared_sentences,
                "left_out": sum(setting.left_out.values()),
                "note": setting.note,
            }


def csv_text(comparisons: Mapping[str, Comparison]) -> str:
    rows, text = list(records(comparisons)), io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(rows[0])
    for row in rows:
        writer.writerow(map(spreadsheet_cell, row.values()))
    return text.getvalue()


def _verdict(setting: Setting, baseline: str, places: int) -> str:
    found = setting.benefit_db or setting.difference
    if found is None:
        return f"{setting.setting} cannot be compared with {baseline}."
    form, unit = (".1f", " dB") if setting.benefit_db else (f".{places}f", " in mean score")
    if setting.real is None or found.low is None or found.high is None:
        return (
            f"{setting.setting} differs from {baseline} by {found.value:+z{form}}{unit}, but more"
            " sentences are needed to tell whether that is real."
        )
    if not setting.real:
        several = "" if found.low <= 0 <= found.high else " once the other settings are allowed for"
        return (
            f"{setting.setting} is not shown to differ from {baseline}{several}:"
            f" {found.value:+z{form}}{unit}"
            f" (95% interval {found.low:+z{form}} to {found.high:+z{form}})."
        )
    low, high = sorted([abs(found.low), abs(found.high)])
    return (
        f"{setting.setting} is {'better' if found.value > 0 else 'worse'} than {baseline} by"
        f" {abs(found.value):{form}}{unit} (95% interval {low:{form}} to {high:{form}})."
        " The difference is real."
    )


def _places(comparison: Comparison) -> int:
    return 1 if comparison.full_score > 1 else 3


def _shown(found: Estimate | None, form: str) -> str:
    if found is None:
        return "-"
    interval = "" if found.low is None else f" [{found.low:{form}}, {found.high:{form}}]"
    return f"{found.value:{form}}{interval}"
