"""Moves the last layer of `clarity` toward a user's own labels. The encoder stays as it is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from tqdm import tqdm

from voxgauge import AudioError
from voxgauge.models.bundle import Bundle
from voxgauge_train.clarity.reader import Reader
from voxgauge_train.data.corpora import Clip, load_audio
from voxgauge_train.data.simulate.delivery import retimed
from voxgauge_train.errors import CorpusError

LEAST_SPEAKERS = 4
# From only rescaling the score, to following the corpus closely.
_RIDGES = (1e6, 30.0, 3.0, 0.3, 0.03)
_INNER_FOLDS = 5
# Patients are slower than controls in most corpora. This keeps the score from learning that.
_PACE_PENALTY = 4.0
_SLOWER = 0.65


@dataclass(frozen=True)
class Hearing:
    """A row for each scored clip: one, its score from 0 to 1, and what the last layer reads."""

    clips: list[Clip]
    rows: np.ndarray
    paced: np.ndarray  # How each row changes at another pace.

    @classmethod
    def of(cls, bundle: Bundle, clips: Sequence[Clip]) -> "Hearing":
        reader, kept, rows, paced = Reader(bundle), [], [], []
        for clip in tqdm(clips, "listening", leave=False, disable=None):
            try:
                samples = load_audio(clip.path)
            except AudioError:
                continue
            if (row := reader.row(samples)) is not None:
                other = reader.row(retimed(samples, _SLOWER))
                kept.append(clip)
                rows.append(np.r_[1, row])
                paced.append(np.r_[0, 0 * row if other is None else other - row])
        if (count := len({clip.speaker for clip in kept})) < LEAST_SPEAKERS:
            raise CorpusError(f"adapting needs {LEAST_SPEAKERS} scored speakers, and has {count}")
        return cls(kept, np.array(rows), np.array(paced))

    @property
    def scores(self) -> np.ndarray:
        return 100 * self.rows[:, 1]


class Adaptation:
    """Every speaker counts alike, however many clips they have.

    A speaker's clips with one label are fitted as their mean. Single clips scatter so widely that a
    fit to them would pull every score toward the middle.
    """

    def __init__(self, hearing: Hearing, wanted: Mapping[Clip, float]) -> None:
        self._rows = hearing.rows
        self._wanted = np.array([wanted[clip] for clip in hearing.clips]) / 100
        self._speakers, names = pd.factorize(np.array([clip.speaker for clip in hearing.clips]))
        self._everyone = np.arange(len(names))
        alike = pd.DataFrame(self._rows).groupby([self._speakers, self._wanted])
        self._means = alike.transform("mean").to_numpy()
        self._squares, self._products = [], []
        for own in (self._speakers == speaker for speaker in self._everyone):
            means, drift = self._means[own], hearing.paced[own].mean(axis=0)
            self._squares.append(
                means.T @ means / len(means) + _PACE_PENALTY * np.outer(drift, drift)
            )
            self._products.append(self._wanted[own] @ means / len(means))

    def weights(self, speakers: np.ndarray | None = None) -> np.ndarray:
        """For a hearing's rows. How closely to follow is chosen on speakers left out in turn."""
        speakers = self._everyone if speakers is None else speakers
        errors = np.zeros(len(_RIDGES))
        for left_out in (speakers[first::_INNER_FOLDS] for first in range(_INNER_FOLDS)):
            fits = self._solve(np.setdiff1d(speakers, left_out))
            for own in (self._speakers == speaker for speaker in left_out):
                errors += ((fits @ self._means[own].T - self._wanted[own]) ** 2).mean(axis=1)
        return np.asarray(self._solve(speakers)[errors.argmin()])

    def left_out_scores(self) -> np.ndarray:
        """Each clip's score from a fit that never met its speaker."""
        scores = np.zeros(len(self._rows))
        for speaker in self._everyone:
            own = self._speakers == speaker
            scores[own] = self._rows[own] @ self.weights(np.delete(self._everyone, speaker))
        return np.asarray(100 * scores.clip(0, 1))

    def _solve(self, speakers: np.ndarray) -> np.ndarray:
        square = sum(self._squares[speaker] for speaker in speakers) / len(speakers)
        product = sum(self._products[speaker] for speaker in speakers) / len(speakers)
        held = np.diag(np.r_[1e-12, 1e-12, np.ones(self._rows.shape[1] - 2)])
        return np.array([np.linalg.solve(square + ridge * held, product) for ridge in _RIDGES])
