"""Thresholds, benefits and their intervals, from the trials of several settings."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from voxgauge.comparison.curve import Curve, crossings, fit
from voxgauge.comparison.intervals import CONFIDENCE, Estimate, estimate, holm
from voxgauge.errors import SettingsError

MOST_SETTINGS = 100
MOST_SNRS = 2000
_MOST_GROUPS = 200  # More sentences than this are left out in groups, to the same effect.
_LEAST_RISE = 0.1
_LEAST_SENTENCES = 3


class Trial(Struct, frozen=True, kw_only=True):
    setting: str
    score: float | None  # A trial without one is counted, and left out.
    snr: float | None = None  # In dB.
    sentence: str | None = None  # Trials of one sentence are paired.
    reason: str | None = None  # Why there is no score.
    dead_ear: str | None = None  # `left` or `right`, if only that ear was silent.


class Point(Struct, frozen=True):
    snr: float
    score: Estimate
    trials: int


class Setting(Struct, frozen=True, kw_only=True):
    """The differences are from the baseline, which has none itself."""

    setting: str
    trials: int
    left_out: dict[str, int] = {}  # By reason.
    dead_ear: str | None = None  # Silent in every trial that counts.
    mean: Estimate | None = None
    srt_db: Estimate | None = None  # The speech reception threshold.
    benefit_db: Estimate | None = None  # How much lower that is than the baseline's.
    difference: Estimate | None = None  # Of the mean score, at the SNRs that both have.
    shared_sentences: int | None = None
    p_value: float | None = None  # Of the benefit, or with none, of the difference.
    real: bool | None = None  # None if it could not be tested.
    note: str | None = None  # Why there is no threshold.
    curve: Curve | None = None
    points: list[Point] = []


class Comparison(Struct, frozen=True, kw_only=True):
    settings: list[Setting]  # The baseline is the first.
    criterion: float  # The score that defines a threshold.
    full_score: float


def compare(
    trials: Iterable[Trial],
    *,
    baseline: str | None = None,
    full_score: float = 100.0,
    criterion: float | None = None,
) -> Comparison:
    """Compare each setting with `baseline`, by default the first that has a score.

    Names that differ only in spaces or letter case are one setting. `criterion` is half of
    `full_score` by default. Raises SettingsError if nothing can be compared.
    """
    criterion = full_score / 2 if criterion is None else criterion
    if not 0 < criterion < full_score:
        raise SettingsError(f"the criterion must lie between 0 and {full_score:g}")
    trials = list(trials)
    against_snr = any(trial.snr is not None for trial in trials)
    named: dict[str, list[tuple[Trial, int]]] = {}
    sentences: dict[str | int, int] = {}
    for index, trial in enumerate(trials):
        sentence = sentences.setdefault(trial.sentence or index, len(sentences))
        named.setdefault(name_key(trial.setting), []).append((trial, sentence))
    if not 1 <= len(named) <= MOST_SETTINGS:
        raise SettingsError(f"there are {len(named)} settings; give from 1 to {MOST_SETTINGS}")
    groups = min(len(sentences), _MOST_GROUPS)
    data = {key: _Data(rows, groups, full_score, against_snr) for key, rows in named.items()}
    first = next((key for key in data if data[key].trials), next(iter(data)))
    if baseline is not None and (first := name_key(baseline)) not in data:
        names = ", ".join(each.name for each in data.values())
        raise SettingsError(f"no setting is named {baseline!r}; there are {names}")
    base = data.pop(first)
    settings = [base.alone(criterion), *(each.beside(base, criterion) for each in data.values())]
    settings = [
        replace(setting, p_value=p, real=None if p is None else p < 1 - CONFIDENCE)
        for setting, p in zip(settings, holm([each.p_value for each in settings]), strict=True)
    ]
    return Comparison(settings=settings, criterion=criterion, full_score=full_score)


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).split()).casefold()


class _Data:
    """One setting's totals at each SNR: a row for all sentences, then one without each."""

    def __init__(
        self, rows: Sequence[tuple[Trial, int]], groups: int, full_score: float, against_snr: bool
    ) -> None:
        self.name, self._full_score = " ".join(rows[0][0].setting.split()), full_score
        self._against_snr, self._left_out, kept = against_snr, Counter[str](), []
        # A lead that came loose must not count against a setting, but a rig may have one ear.
        dead = Counter(trial.dead_ear for trial, _ in rows if trial.score is not None)
        self._dead_ear = None if None in dead else max(dead, key=dead.__getitem__, default=None)
        for trial, sentence in rows:
            if trial.dead_ear not in (None, self._dead_ear):
                self._left_out[f"{trial.dead_ear} ear silent"] += 1
            elif trial.score is None:
                self._left_out[trial.reason or "no score"] += 1
            elif against_snr and trial.snr is None:
                self._left_out["no SNR"] += 1
            else:
                kept.append((trial.snr or 0.0, trial.score, sentence))
        snrs, scores, sentences = np.array(kept, float).reshape(-1, 3).T
        self.trials, self._sentences = len(kept), set(sentences)
        self._snrs, columns = np.unique(snrs.round(1) + 0.0, return_inverse=True)
        if len(self._snrs) > MOST_SNRS:
            raise SettingsError(f"{self.name} has over {MOST_SNRS} different SNRs")
        counts, sums = np.zeros((2, 1 + groups, len(self._snrs)))
        cells = (1 + sentences.astype(int) % groups, columns)
        np.add.at(counts, cells, 1)
        np.add.at(sums, cells, scores)
        self._present = counts[1:] > 0
        self._used = np.asarray(self._present.any(axis=1))
        self._counts, self._sums = counts.sum(axis=0) - counts, sums.sum(axis=0) - sums
        self._means = _ratio(self._sums, self._counts)
        squares = np.sum((scores - self._means[0, columns]) ** 2)
        spare = self.trials - len(self._snrs)
        self._scatter = np.sqrt(squares / spare) / full_score if spare else 0.1
        self._thresholds: np.ndarray | None = None

    def alone(self, criterion: float) -> Setting:
        setting = Setting(
            setting=self.name,
            trials=self.trials,
            left_out=dict(self._left_out),
            dead_ear=self._dead_ear,
        )
        if not self.trials:
            return replace(setting, note="No trial has a score.")
        used = self._used
        mean = self._within_scale(_ratio(self._sums.sum(axis=1), self._counts.sum(axis=1)), used)
        if not self._against_snr:
            return replace(setting, mean=mean)
        points = [
            Point(float(snr), self._within_scale(means, present), int(count))
            for snr, means, present, count in zip(
                self._snrs, self._means.T, self._present.T, self._counts[0], strict=True
            )
        ]
        curve, note = self._fit(criterion)
        srt_db = None if self._thresholds is None else estimate(self._thresholds, used)[0]
        return replace(setting, mean=mean, points=points, curve=curve, note=note, srt_db=srt_db)

    def beside(self, base: "_Data", criterion: float) -> Setting:
        """Call `base.alone` first."""
        setting = self.alone(criterion)
        _, own, theirs = np.intersect1d(self._snrs, base._snrs, return_indices=True)
        used, p_value = self._used | base._used, None
        if len(own):
            differences = self._means[:, own] - base._means[:, theirs]
            difference, p_value = estimate(differences.mean(axis=1), used)
            setting = replace(setting, difference=difference)
        if self._thresholds is not None and base._thresholds is not None:
            benefit_db, p_value = estimate(base._thresholds - self._thresholds, used)
            setting = replace(setting, benefit_db=benefit_db)
        if min(len(self._sentences), len(base._sentences)) < _LEAST_SENTENCES:
            p_value = None
        shared = len(self._sentences & base._sentences)
        return replace(setting, p_value=p_value, shared_sentences=shared)

    def _within_scale(self, repeats: np.ndarray, used: np.ndarray) -> Estimate:
        found = estimate(repeats, used)[0]
        if found.low is None or found.high is None:
            return found
        return Estimate(found.value, max(found.low, 0.0), min(found.high, self._full_score))

    def _fit(self, criterion: float) -> tuple[Curve | None, str | None]:
        if len(self._snrs) < 2:
            return None, "One SNR does not span the threshold: add more."
        means = np.nan_to_num(self._means) / self._full_score
        curves = fit(self._snrs, self._counts, means, self._scatter)
        curve, thresholds = (
            Curve(*curves[0].tolist()),
            crossings(curves, criterion / self._full_score),
        )
        lowest, highest = curve.at(self._snrs[[0, -1]]) * self._full_score
        span = (
            f"The SNRs do not span the threshold: the score is %s {criterion:g} at %g dB. Add %s."
        )
        trend = np.polyfit(self._snrs, means[0], 1, w=np.sqrt(self._counts[0]))[0]
        if trend * np.ptp(self._snrs) < -_LEAST_RISE:
            return None, "The score falls as the SNR rises, so there is no threshold."
        if max(lowest, self._means[0].min()) > criterion:
            return curve, span % ("still over", self._snrs[0], "lower ones")
        if min(highest, self._means[0].max()) < criterion:
            return curve, span % ("still under", self._snrs[-1], "higher ones")
        if highest - lowest < _LEAST_RISE * self._full_score:
            return curve, "The SNRs do not span the threshold: the score barely rises over them."
        # Without some sentence, too few SNRs may be left for a curve.
        thresholds[(self._counts > 0).sum(axis=1) < 2] = np.nan
        self._thresholds = thresholds
        return curve, None


def _ratio(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.divide(sums, counts, np.full(sums.shape, np.nan), where=counts > 0)
