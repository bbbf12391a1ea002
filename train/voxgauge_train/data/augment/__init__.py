"""Noise, rooms, microphones and codecs, for training and for testing robustness."""

from voxgauge_train.data.augment.acoustics import Acoustics, Degraded

__all__ = ["Acoustics", "Degraded"]
