"""Measures that compare a recording with its clean sentence: HASPI, MBSTOI and HASQI.

    trial = ReferenceTrial(load_reference("clean.wav"), 48_000, hearing_loss="mild")
    trial.push(block)
    rating = trial.finish()

Numba and SciPy are imported only when a trial is made.
"""

from voxgauge.intrusive.references import CleanSentence, ReferenceFolder, load_reference
from voxgauge.intrusive.trial import ReferenceTrial, require_rig_extra, warm_up
from voxgauge.results import Rating

__all__ = [
    "CleanSentence",
    "Rating",
    "ReferenceFolder",
    "ReferenceTrial",
    "load_reference",
    "require_rig_extra",
    "warm_up",
]
