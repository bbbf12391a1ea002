"""Incremental log-mel and MFCC: the one implementation that the runtime and training share."""

from voxgauge.features.front_end import SAMPLE_RATE, STEP_SAMPLES, Floats, FrontEnd
from voxgauge.features.stream import FeatureStreams, extract

__all__ = ["SAMPLE_RATE", "STEP_SAMPLES", "FeatureStreams", "Floats", "FrontEnd", "extract"]
