"""The direction in the encoder's space that follows clarity, and not pace or the surroundings."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from voxgauge_train.clarity.graded import BACKWARDS, BLURRED, PLAIN, Graded
from voxgauge_train.clarity.studio import HEARINGS
from voxgauge_train.clarity.takes import Kind

# The mild speakers of TORGO are understood almost as well as its controls.
_IMPAIRMENTS = {"typical": 0.0, "mild": 0.2, "moderate": 0.7, "severe": 1.0}
_BLURRED_IMPAIRMENT = 0.6
_PACES = ("slower", "much_slower", "drawn_out", "faster")
# Where new speakers of the two ends land. A first decline must not be cut off by the top.
TYPICAL, SEVERE = 0.86, 0.47
# About where a fit to the simulation alone puts severe speakers.
_SEVERE_WITHOUT_GRADED = 0.35


@dataclass(frozen=True)
class Penalties:
    """The weight of each kind of error, beside that of the simulated takes."""

    graded: float = 6.0  # A real speaker's distance from their severity.
    scatter: float = 6.0  # Differences between one real speaker's clips.
    drift: float = 100.0  # A move that all of a speaker's clips share under one change,
    pace: float = 1.5  # and how much more it counts if the change is of pace.
    agreement: float = 4.0  # Differences between two hearings of one take.
    # Errors that a whole group of takes shares, and that averaging would not remove.
    language_mean: float = 2.0
    garbled_mean: float = 0.1
    backwards: float = 0.1  # Of a real speaker who is understood when played forwards.
    blurred: float = 0.35
    # Shares of the usual weight.
    simulated_word: float = 0.25
    real_word: float = 0.8
    garbled: float = 0.5
    ridge: float = 0.2
    # How impaired the simulation's worst is, where severe is 1.
    simulated_worst: float = 2.2


class Evidence:
    """A least-squares problem, kept in parts so that speakers can be left out."""

    def __init__(
        self, simulated: np.ndarray, records: np.ndarray, graded: Graded | None, weights: Penalties
    ) -> None:
        """`simulated` has a row for each of a tape's `records`."""
        self._weights, self._graded = weights, graded
        self._simulated = _simulated_sums(simulated, records, weights)
        self._speakers = {} if graded is None else _speaker_sums(graded, weights)

    def direction(self, without: Collection[str] = ()) -> np.ndarray:
        """Weights for a row with a one in front, which give impairment."""
        own = [sums for speaker, sums in self._speakers.items() if speaker not in without]
        sums = self._simulated + sum(own) / max(len(own), 1)
        ridge = np.diag(np.r_[0, np.full(len(sums) - 2, self._weights.ridge)])
        return np.asarray(np.linalg.solve(sums[:-1, :-1] + ridge, sums[:-1, -1]))

    def probe(self, without: Collection[str] = ()) -> np.ndarray:
        """Weights that give the score from 0 to 1.

        A fit shrinks its answers for speakers it has not met. So the scale is set on speakers who
        are left out in turn.
        """
        slope, typical = _SEVERE_WITHOUT_GRADED, 0.0
        if self._graded is not None:
            about, rows = self._graded.about, self._graded.rows
            sentences = about[(about.change == PLAIN) & (about.kind == "sentence")]
            pairs = [
                (
                    _IMPAIRMENTS[label],
                    np.r_[1, rows[own.index].mean(axis=0)] @ self.direction([*without, speaker]),
                )
                for (speaker, label), own in sentences.groupby(["speaker", "label"])
                if speaker not in without
            ]
            impairments, answers = np.transpose(pairs)
            slope, typical = np.polyfit(impairments, answers, 1)
        gain = (SEVERE - TYPICAL) / slope
        weights = gain * self.direction(without)
        weights[0] += TYPICAL - gain * typical
        return weights


def _sums(
    rows: np.ndarray, wanted: np.ndarray | float, weight: np.ndarray, *, offset: bool
) -> np.ndarray:
    """The products of [1, row, wanted] with itself, weighted. A difference has no `offset`."""
    ones = np.ones(len(rows))
    joined = np.c_[ones * offset, rows, ones * wanted]
    return np.asarray((joined.T * weight) @ joined)


def _simulated_sums(rows: np.ndarray, records: np.ndarray, weights: Penalties) -> np.ndarray:
    takes, hearings = records[::HEARINGS], rows.reshape(-1, HEARINGS, rows.shape[1])
    shares = {Kind.RECORDED: 1.0, Kind.VOCODED: 1.0, Kind.GARBLED: weights.garbled}
    weight = np.array([shares.get(kind, 0) for kind in Kind])[takes["kind"]]
    weight *= np.where(takes["word"], weights.simulated_word, 1)
    kept = (weight > 0) & np.isfinite(hearings).all(axis=(1, 2))
    takes, hearings, weight = takes[kept], hearings[kept], weight[kept] / weight[kept].sum()
    means, wanted = hearings.mean(axis=1), takes["degree"] * weights.simulated_worst
    sums = _sums(means, wanted, weight, offset=True)
    sums += _sums(hearings[:, 1] - hearings[:, 0], 0, weights.agreement * weight, offset=False)
    phrases = (takes["kind"] == Kind.RECORDED) & ~takes["word"]
    languages = pd.DataFrame(means[phrases]).groupby(takes["group"][phrases])
    sizes = np.sqrt(languages.size().to_numpy())
    sums += _sums(
        languages.mean().to_numpy(), 0, weights.language_mean * sizes / sizes.sum(), offset=True
    )
    if (garbled := takes["kind"] == Kind.GARBLED).any():
        mean, share = means[garbled].mean(axis=0, keepdims=True), np.array([weights.garbled_mean])
        sums += _sums(mean, weights.simulated_worst, share, offset=True)
    return sums


def _speaker_sums(graded: Graded, weights: Penalties) -> dict[str, np.ndarray]:
    sums = {}
    for speaker, own in graded.about.groupby("speaker"):
        wanted, total = _IMPAIRMENTS[own.label.iloc[0]], np.zeros((graded.rows.shape[1] + 2,) * 2)
        for kind, clips in own.groupby("kind"):
            share = weights.real_word if kind == "word" else 1.0
            plain = clips[clips.change == PLAIN]
            rows = graded.rows[plain.index]
            mean, each = rows.mean(axis=0), np.full(len(rows), share / len(rows))
            total += _sums(mean[None], wanted, np.array([share * weights.graded]), offset=True)
            total += _sums(rows - mean, 0, each * weights.scatter, offset=False)
            backwards = graded.rows[clips.index[clips.change == BACKWARDS]]
            if len(backwards) and wanted < 0.5 and kind == "sentence":
                mean, weight = backwards.mean(axis=0, keepdims=True), np.array([weights.backwards])
                total += _sums(mean, weights.simulated_worst, weight, offset=True)
            if len(changed := clips[~clips.change.isin([PLAIN, BACKWARDS])]):
                before = pd.Series(plain.index, plain["clip"])[changed["clip"]]
                moves = pd.DataFrame(graded.rows[changed.index] - graded.rows[before])
                drifts = moves.groupby(changed.change.to_numpy()).mean()
                if BLURRED in drifts.index:
                    blur, cost = drifts.loc[[BLURRED]].to_numpy(), share**2 * weights.blurred
                    total += _sums(blur, _BLURRED_IMPAIRMENT, np.array([cost]), offset=False)
                    drifts = drifts.drop(BLURRED)
                each = np.where(drifts.index.isin(_PACES), weights.pace, 1) / len(drifts)
                total += _sums(drifts.to_numpy(), 0, share**2 * weights.drift * each, offset=False)
        sums[str(speaker)] = total
    return sums
