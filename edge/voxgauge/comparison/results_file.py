"""Reads the trials out of what `voxgauge score --csv` or `voxgauge sweep` wrote."""

import math
import re
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path, PurePosixPath

from msgspec import Struct

from voxgauge.batch.cells import as_typed
from voxgauge.batch.csv_reader import column_name, read_table
from voxgauge.comparison.analysis import Trial, name_key
from voxgauge.errors import SettingsError

FULL_SCORES = {"score": 100.0, "left": 100.0, "right": 100.0, "mbstoi": 1.0, "hasqi": 1.0}
MOST_GROUPS = 100
_SETTING_COLUMNS = ("setting", "label", "aid", "system", "condition")
_SNR_COLUMNS = ("snr", "manifest_snr_db")
_SENTENCE_COLUMNS = ("sentence", "sentence_id", "utterance", "item", "reference", "prompt")
# Scores that differ in one of these are not on one curve.
_KEPT_APART = ("model", "method", "hearing_loss", "masker")
_NOTHING = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")
_NO_MASKER = ("inf", "+inf", "infinity", "quiet", "clean")
_WIDEST_DB = 200


class Columns(Struct, frozen=True, kw_only=True):
    """What each column is for. Those left as None are looked for by their usual names."""

    measure: str = "score"
    by: str | None = None
    against: str | None = None
    sentence: str | None = None
    within: tuple[str, ...] | None = None


def read_trials(paths: Sequence[Path], wanted: Columns) -> tuple[dict[str, list[Trial]], Columns]:
    """The trials under a heading for each group that is compared by itself, and the columns used.

    Raises SettingsError, naming the file and the line.
    """
    rows = [(path, *row) for path in paths for row in read_table(path, [wanted.measure])]
    if not rows:
        raise SettingsError(f"{paths[0]}: has no rows under its header")
    columns = _chosen(wanted, [row for _, _, row in rows])
    groups: dict[tuple[str, ...], tuple[str, list[Trial]]] = {}
    for path, line, row in rows:
        try:
            trial = _trial(row, columns)
        except SettingsError as error:
            raise SettingsError(f"{path}, line {line}: {error}") from error
        cells = {name: as_typed(row.get(name, "")) for name in columns.within or ()}
        heading = ", ".join(f"{name}: {cell or '(empty)'}" for name, cell in cells.items())
        groups.setdefault(tuple(map(name_key, cells.values())), (heading, []))[1].append(trial)
    if len(groups) > MOST_GROUPS:
        raise SettingsError(
            f"{', '.join(columns.within or ())} split the rows into over {MOST_GROUPS} groups;"
            " choose with --within COLUMN, or pool them with --within none"
        )
    return dict(groups.values()), columns


def _chosen(wanted: Columns, rows: Sequence[dict[str, str]]) -> Columns:
    filled = list(dict.fromkeys(name for row in rows for name, cell in row.items() if cell))

    def choose(given: str | None, usual: Collection[str] = ()) -> str | None:
        if given is None:
            return next((name for name in usual if name in filled), None)
        # `score` renames a manifest's column if a result has its name, as `snr_db` has.
        for name in (f"manifest_{column_name(given)}", column_name(given)):
            if name in filled:
                return name
        raise SettingsError(f"no column {given!r} has values; these do: {', '.join(filled)}")

    by, against = choose(wanted.by, _SETTING_COLUMNS), choose(wanted.against, _SNR_COLUMNS)
    if by is None:
        raise SettingsError(f"say which column names the setting with --by: {', '.join(filled)}")
    if by == against:
        raise SettingsError("--by names the setting and --against the SNR: give two columns")
    if wanted.within is None:
        within = [
            name
            for name in _KEPT_APART
            if name != by and len({name_key(row.get(name, "")) for row in rows}) > 1
        ]
    else:
        within = [choose(name) or "" for name in wanted.within if name.lower() != "none"]
    return Columns(
        measure=wanted.measure,
        by=by,
        against=against,
        sentence=choose(wanted.sentence, (*_SENTENCE_COLUMNS, "file")),
        within=tuple(within),
    )


def _trial(row: dict[str, str], columns: Columns) -> Trial:
    setting, snr, sentence, score = (
        as_typed(row.get(name or "", ""))
        for name in (columns.by, columns.against, columns.sentence, columns.measure)
    )
    if not setting:
        raise SettingsError(f"{columns.by} is empty")
    if columns.sentence == "file":
        sentence = PurePosixPath(sentence.replace("\\", "/")).stem
    full = FULL_SCORES[columns.measure]
    return Trial(
        setting=setting,
        score=_number(score, columns.measure, 0, full),
        snr=None
        if snr.lower() in _NO_MASKER
        else _number(snr, columns.against, -_WIDEST_DB, _WIDEST_DB),
        sentence=name_key(sentence) or None,
        reason=row.get("reason") or None,
        dead_ear=ear if (ear := row.get("dead_ear", "").lower()) in ("left", "right") else None,
    )


def _number(cell: str, column: str | None, least: float, most: float) -> float | None:
    text = unicodedata.normalize("NFKC", cell).lower().lstrip("'")
    if text in _NOTHING:
        return None
    text = re.sub(r"[\N{MINUS SIGN}\N{EN DASH}]", "-", text).replace(",", ".")
    try:
        value = float(re.sub(r"\s|db(\s*snr)?$", "", text))
    except ValueError:
        value = math.nan
    if not least <= value <= most:
        raise SettingsError(f"{column} {cell[:40]!r} is not a number from {least:g} to {most:g}")
    return value
