"""Simulated comparisons of two settings, whose true benefit is known."""

from dataclasses import dataclass

import numpy as np

from voxgauge.comparison import Trial


@dataclass(frozen=True)
class Experiment:
    """Sentences differ in difficulty, and a little in how much the second setting helps them."""

    benefit_db: float = 3.0
    sentences: int = 20
    snrs: tuple[float, ...] = (-15, -10, -5, 0, 5, 10)
    width_db: float = 2.5
    ceiling: float = 100
    skew: float = 1.0  # Any other value gives a curve that is not logistic.
    scatter: float = 6.0
    paired: bool = True
    lost: float = 0.0

    def trials(self, rng):
        shared, trials = rng.normal(0, 2, self.sentences), []
        for setting, benefit_db in [("A", 0), ("B", self.benefit_db)]:
            hardness = shared if self.paired else rng.normal(0, 2, self.sentences)
            scores = self._scores(np.add(self.snrs, benefit_db), hardness, rng)
            trials += [
                Trial(
                    setting=setting,
                    score=None if rng.random() < self.lost else float(score),
                    snr=self.snrs[column],
                    sentence=f"{'' if self.paired else setting}{row}",
                )
                for (row, column), score in np.ndenumerate(scores)
            ]
        return trials

    def true_srt_db(self):
        """Where the first setting's mean over very many sentences is 50."""
        rng, snrs = np.random.default_rng(0), np.arange(-10, 10, 0.5)
        return np.interp(50, self._scores(snrs, rng.normal(0, 2, 100_000), rng).mean(axis=0), snrs)

    def _scores(self, snrs, hardness, rng):
        middles = -2 + hardness + rng.normal(0, 0.7, len(hardness))
        rise = (1 + np.exp((middles[:, None] - snrs) / self.width_db)) ** -self.skew
        return (self.ceiling * rise + rng.normal(0, self.scatter, rise.shape)).clip(0, 100)
