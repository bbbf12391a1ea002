"""One playing of a clean sentence through a rig."""

from importlib.util import find_spec

import numpy as np
from numpy.typing import ArrayLike

from voxgauge.errors import AudioError, SettingsError
from voxgauge.features import SAMPLE_RATE, Floats
from voxgauge.hearing import HearingLoss, check_full_scale
from voxgauge.hearing.channels import Ears, parse_ears, pick_ears
from voxgauge.intrusive.references import CleanSentence
from voxgauge.resample import as_floats, check_rate
from voxgauge.results import Rating
from voxgauge.system.malloc import release_free_memory

LONGEST_SEARCH_S = 180


class ReferenceTrial:
    """Collects a recording, and then rates it against `reference`.

    The options are those of `Scorer.set_rig`. Only the first three minutes are kept.
    """

    def __init__(
        self,
        reference: CleanSentence,
        sample_rate: float,
        *,
        hearing_loss: object = None,
        full_scale_db_spl: float | None = None,
        ears: Ears | None = None,
    ) -> None:
        require_rig_extra()
        check_rate(sample_rate)
        check_full_scale(full_scale_db_spl)
        self._reference, self._sample_rate = reference, sample_rate
        self._loss, self._full_scale_db_spl = HearingLoss.parse(hearing_loss), full_scale_db_spl
        self._ears = None if ears is None else parse_ears(ears)
        self._blocks: list[Floats] = []
        self._room = int(LONGEST_SEARCH_S * sample_rate)

    def push(self, block: ArrayLike) -> None:
        """Copy samples, as `Scorer.push` takes them. A refused block changes nothing."""
        samples = pick_ears(as_floats(block), self._ears)[: self._room]
        if not len(samples):
            return
        if self._blocks and samples.shape[1] != self._blocks[0].shape[1]:
            raise AudioError(f"got {samples.shape[1]} channels after {self._blocks[0].shape[1]}")
        self._blocks.append(samples)
        self._room -= len(samples)

    def finish(self) -> Rating:
        """The work is done here. It may run in another thread than `push` did."""
        from voxgauge.intrusive.indices import rate

        if not self._blocks:
            return Rating(reason="no_speech")
        recording = np.ascontiguousarray(np.concatenate(self._blocks).T)
        try:
            return rate(
                self._reference, recording, self._sample_rate, self._loss, self._full_scale_db_spl
            )
        finally:
            release_free_memory()


def require_rig_extra() -> None:
    if not (find_spec("numba") and find_spec("scipy")):
        raise SettingsError("a reference needs the rig extra: install 'voxgauge[rig]'")


def warm_up() -> None:
    """Import and compile, so that the first trial does not wait for that."""
    noise = np.random.default_rng(0).normal(0, 0.1, SAMPLE_RATE)
    trial = ReferenceTrial(CleanSentence(noise, SAMPLE_RATE), SAMPLE_RATE)
    trial.push(noise)
    trial.finish()
