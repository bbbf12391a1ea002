"""Scores whole signals as a rig would."""

import numpy as np
import soxr

from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.hearing import Audiogram, Ear, HearingLoss
from voxgauge.models.bundle import Bundle
from voxgauge.resample import Resampler
from voxgauge.scoring.verdict import Tally

_RIG_RATE = 48_000


class Rig:
    """Plays signals at 48 kHz into the runtime's resampler and an `Ear`."""

    def __init__(self, bundle: Bundle) -> None:
        self._ear = Ear(bundle)

    def score(
        self, samples: Floats, audiogram: Audiogram, full_scale_db_spl: float | None = None
    ) -> float:
        """NaN if the signal gets no score."""
        resampler, ear = Resampler(_RIG_RATE), self._ear
        resampler.write(soxr.resample(samples.astype(np.float32), SAMPLE_RATE, _RIG_RATE))
        ear.audiogram, ear.full_scale_db_spl = audiogram, full_scale_db_spl
        score = Tally(ear.spec.scale, ear.push(resampler.drain()) + ear.flush()).verdict().score
        return np.nan if score is None else score

    def better_ear(self, ears: Floats, loss: HearingLoss) -> float:
        """0 if neither ear gets a score."""
        scores = [self.score(ears[0], loss.left), self.score(ears[1], loss.right)]
        return float(np.nan_to_num(scores).max())
