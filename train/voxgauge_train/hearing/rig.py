"""Scores whole signals as a rig would."""

import numpy as np
import soxr

from voxgauge import Scorer
from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.hearing import Audiogram, HearingLoss, Target
from voxgauge.hearing.level import FULL_SCALE_RANGE_DB_SPL
from voxgauge.models.bundle import Bundle
from voxgauge.scoring.verdict import Tally, Verdict

_RIG_RATE = 48_000


class Rig:
    """Plays 16 kHz signals into a `Scorer` at 48 kHz."""

    def __init__(self, bundle: Bundle) -> None:
        self._scale = bundle.spec.scale
        self._scorer = Scorer(_RIG_RATE, models=bundle.folder, include_declined=True)

    def verdict(
        self,
        ears: Floats,
        loss: HearingLoss,
        *,
        full_scale_db_spl: float | None = None,
        target: Target | None = None,
    ) -> Verdict:
        """`ears` is one signal, or a row for each ear."""
        scorer = self._scorer
        scorer.set_rig(hearing_loss=loss, full_scale_db_spl=full_scale_db_spl, target=target)
        played = soxr.resample(ears.T.astype(np.float32), SAMPLE_RATE, _RIG_RATE)
        return Tally(self._scale, scorer.push(played) + scorer.flush()).verdict()

    def score(
        self, samples: Floats, audiogram: Audiogram, full_scale_db_spl: float | None = None
    ) -> float:
        """One ear's score for the louder voice, or NaN if it gets none."""
        least_db_spl = FULL_SCALE_RANGE_DB_SPL[0]
        if full_scale_db_spl is not None and full_scale_db_spl < least_db_spl:
            # So faint a sound is recorded further under full scale.
            samples = samples * 10 ** ((full_scale_db_spl - least_db_spl) / 20)
            full_scale_db_spl = least_db_spl
        loss = HearingLoss(audiogram, audiogram)
        found = self.verdict(samples, loss, full_scale_db_spl=full_scale_db_spl, target="louder")
        return np.nan if found.score is None else found.score
