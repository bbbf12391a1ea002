"""DBGNet's input: 517 named measures of one second of speech. Imported only by such a model."""

from voxgauge.descriptors.clip import CLIP_SAMPLES, CLIP_STEPS, latest_speech
from voxgauge.descriptors.vector import NAMES, VERSION, describe, probe_row

__all__ = [
    "CLIP_SAMPLES",
    "CLIP_STEPS",
    "NAMES",
    "VERSION",
    "describe",
    "latest_speech",
    "probe_row",
]
